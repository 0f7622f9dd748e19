<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <login-config>
    <auth-method>FORM</auth-method>
    <form-login-config><form-login-page>/login</form-login-page><form-error-page>/login</form-error-page></form-login-config>
  </login-config>
  <security-role><role-name>operator</role-name></security-role>
</web-app>
