<Server port="-1">
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="28080"/>
    <!-- Background work that is under way at undeployment would be reported as a thread that the application leaked. -->
    <Engine name="Catalina" defaultHost="localhost" backgroundProcessorDelay="-1">
      <Realm className="org.apache.catalina.realm.MemoryRealm"/>
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
