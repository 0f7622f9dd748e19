<?xml version="1.0"?>
<!DOCTYPE Configure PUBLIC "-//Jetty//Configure//EN" "https://jetty.org/configure_10_0.dtd">
<Configure id="Server" class="org.eclipse.jetty.server.Server">
  <Call name="addConnector">
    <Arg>
      <New class="org.eclipse.jetty.server.ServerConnector">
        <Arg><Ref refid="Server"/></Arg>
        <Set name="host">127.0.0.1</Set>
        <Set name="port"><Property name="port"/></Set>
      </New>
    </Arg>
  </Call>
  <Set name="handler">
    <New class="org.eclipse.jetty.ee10.webapp.WebAppContext">
      <Set name="contextPath">/</Set>
      <Set name="war"><Property name="war"/></Set>
      <!-- CDI, Config and REST, as on Tomcat. -->
      <Set name="extraClasspath" type="String"><Property name="libraries"/></Set>
    </New>
  </Set>
</Configure>
