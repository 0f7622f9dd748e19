<tomcat-users>
  <user username="operator" password="secret" roles="operator,manager-script"/>
  <user username="guest" password="secret" roles="guest"/>
</tomcat-users>
