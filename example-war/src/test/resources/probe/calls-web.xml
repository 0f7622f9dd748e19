<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <error-page><exception-type>java.lang.UnsupportedOperationException</exception-type><location>/page/sorry</location></error-page>
  <login-config><auth-method>BASIC</auth-method></login-config>
  <security-role><role-name>operator</role-name></security-role>
  <security-role><role-name>guest</role-name></security-role>
</web-app>
