<arquillian xmlns="http://jboss.org/schema/arquillian">
  <container qualifier="tomcat">
    <configuration>
      <property name="catalinaHome">${basedir}/../server-config/tomcat/target/server</property>
      <property name="catalinaBase">${basedir}/target/tomcat</property>
      <property name="bindAddress">127.0.0.1</property>
      <property name="bindHttpPort">28080</property>
      <property name="jmxPort">28089</property>
      <property name="user">operator</property>
      <property name="pass">secret</property>
      <property name="javaVmArguments">-Dcom.sun.management.jmxremote.host=127.0.0.1 -Dcom.sun.management.jmxremote.rmi.port=28089 -Djava.rmi.server.hostname=127.0.0.1 --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED -XX:TieredStopAtLevel=1</property>
    </configuration>
  </container>
  <container qualifier="wildfly">
    <configuration>
      <property name="jbossHome">${basedir}/../server-config/wildfly/target/server</property>
      <property name="javaVmArguments">-Djboss.server.base.dir=${basedir}/target/wildfly -Djboss.socket.binding.port-offset=20100 -XX:TieredStopAtLevel=1</property>
      <property name="managementPort">30090</property>
      <property name="startupTimeoutInSeconds">180</property>
    </configuration>
  </container>
  <container qualifier="payara">
    <configuration>
      <property name="microJar">${basedir}/../server-config/payara/target/server/payara-micro.jar</property>
      <!-- Without this the adapter turns clustering off in a way that makes Payara probe cloud metadata addresses. -->
      <property name="clusterEnabled">true</property>
      <property name="extraMicroOptions">--nohazelcast --disablephonehome --prebootcommandfile ${basedir}/../server-config/payara/loopback.asadmin --postbootcommandfile ${basedir}/src/test/payara/users.asadmin</property>
      <property name="cmdOptions">-XX:TieredStopAtLevel=1</property>
    </configuration>
  </container>
</arquillian>
