<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <error-page><error-code>418</error-code><location>/dispatch/target</location></error-page>
  <login-config><auth-method>BASIC</auth-method></login-config>
  <security-role><role-name>operator</role-name></security-role>
  <security-role><role-name>guest</role-name></security-role>
</web-app>
