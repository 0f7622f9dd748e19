<!-- Gives each application the CDI, Config and REST in ee-lib, so that the same WAR also runs on WildFly and Payara. -->
<Context>
  <Resources>
    <PostResources className="org.apache.catalina.webresources.DirResourceSet" base="${catalina.home}/ee-lib"
        webAppMount="/WEB-INF/lib" readOnly="true"/>
  </Resources>
</Context>
