<Context docBase="${catalina.home}/webapps/manager" privileged="true" override="true"/>
