<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <filter>
    <filter-name>weir</filter-name>
    <filter-class>dev.weir.servlet.RateLimitFilter</filter-class>
    <async-supported>true</async-supported>
    <init-param><param-name>policies</param-name><param-value>Named</param-value></init-param>
  </filter>
  <filter-mapping><filter-name>weir</filter-name><url-pattern>/inside/*</url-pattern></filter-mapping>
  <error-page><error-code>429</error-code><location>/sorry</location></error-page>
</web-app>
