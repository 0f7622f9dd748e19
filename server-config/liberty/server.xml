<server>
  <featureManager>
    <feature>servlet-6.0</feature>
    <feature>cdi-4.0</feature>
    <feature>restfulWS-3.1</feature>
    <feature>mpConfig-3.1</feature>
  </featureManager>
  <httpEndpoint id="defaultHttpEndpoint" host="127.0.0.1" httpPort="${env.HTTP_PORT}" httpsPort="-1"/>
  <webApplication location="ROOT.war" contextRoot="/"/>
</server>
