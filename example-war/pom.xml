<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>weir-example</artifactId>
  <packaging>war</packaging>
  <name>Weir example</name>
  <description>The demo, and the tests that run on real servers.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- bin/test-wide runs these. -->
    <excludedGroups>wide</excludedGroups>
    <!-- It also runs the rest of the suite on these two servers, where each of those tests takes long to deploy. -->
    <wildfly.left-out>DeploymentIT, RedeploymentIT</wildfly.left-out>
    <payara.suite>ProbeIT, CallsIT, JakartaSecurityFormIT</payara.suite>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>org.jboss.arquillian</groupId><artifactId>arquillian-bom</artifactId><version>1.10.2.Final</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>dev.weir</groupId><artifactId>weir</artifactId></dependency>
    <dependency><groupId>jakarta.servlet</groupId><artifactId>jakarta.servlet-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.enterprise</groupId><artifactId>jakarta.enterprise.cdi-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.ws.rs</groupId><artifactId>jakarta.ws.rs-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.config</groupId><artifactId>microprofile-config-api</artifactId><scope>provided</scope></dependency>

    <dependency><groupId>dev.weir</groupId><artifactId>weir-test-support</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.security.enterprise</groupId><artifactId>jakarta.security.enterprise-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>javax.cache</groupId><artifactId>cache-api</artifactId><version>1.1.1</version><scope>test</scope></dependency>
    <dependency><groupId>jakarta.ejb</groupId><artifactId>jakarta.ejb-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.enterprise.concurrent</groupId><artifactId>jakarta.enterprise.concurrent-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-client-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.rest.client</groupId><artifactId>microprofile-rest-client-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.transaction</groupId><artifactId>jakarta.transaction-api</artifactId><version>2.0.0</version><scope>test</scope></dependency>
    <dependency><groupId>org.jboss.arquillian.junit5</groupId><artifactId>arquillian-junit5-container</artifactId><scope>test</scope></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId><version>2.18.4</version><scope>test</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.jwt</groupId><artifactId>microprofile-jwt-auth-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.eclipse.parsson</groupId><artifactId>parsson</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.seleniumhq.selenium</groupId><artifactId>selenium-chrome-driver</artifactId><version>4.53.0</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <finalName>example</finalName>
    <testResources>
      <testResource><directory>src/test/resources</directory></testResource>
      <!-- The folder that Arquillian's Tomcat runs in. -->
      <testResource><directory>../server-config/tomcat/conf</directory><includes><include>context.xml</include></includes><targetPath>../tomcat/conf</targetPath></testResource>
      <testResource><directory>../server-config/tomcat/target/server/conf</directory><includes><include>web.xml</include><include>*.properties</include></includes><targetPath>../tomcat/conf</targetPath></testResource>
      <testResource><directory>src/test/tomcat</directory><targetPath>../tomcat</targetPath></testResource>
      <!-- And WildFly. -->
      <testResource><directory>../server-config/wildfly/target/server/standalone/configuration</directory><includes><include>standalone.xml</include><include>mgmt-*</include><include>logging.properties</include></includes><targetPath>../wildfly/configuration</targetPath></testResource>
      <testResource><directory>src/test/wildfly</directory><targetPath>../wildfly</targetPath></testResource>
    </testResources>
    <plugins>
      <plugin>
        <!-- bin/demo adds these to its copy of the WAR. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>${h2.version}</version></artifactItem>
                <artifactItem><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId><version>${postgresql.version}</version></artifactItem>
              </artifactItems>
              <stripVersion>true</stripVersion>
              <outputDirectory>${project.build.directory}/drivers/WEB-INF/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <!-- These servers do not live long enough to earn back what the optimizing compiler costs. -->
          <environmentVariables><JAVA_TOOL_OPTIONS>-XX:TieredStopAtLevel=1</JAVA_TOOL_OPTIONS></environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>tomcat</id>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
            <configuration>
              <includes><include>**/suite/*IT.java</include></includes>
              <!-- Tomcat has no MicroProfile JWT, no EJBs and no Jakarta Security. -->
              <excludes><exclude>**/JwtIT.java</exclude><exclude>**/TransactionIT.java</exclude><exclude>**/JakartaSecurity*IT.java</exclude></excludes>
              <systemPropertyVariables><arquillian.launch>tomcat</arquillian.launch></systemPropertyVariables>
              <reportsDirectory>${project.build.directory}/failsafe-reports/tomcat</reportsDirectory>
              <summaryFile>${project.build.directory}/failsafe-reports/tomcat/summary.xml</summaryFile>
              <additionalClasspathDependencies>
                <dependency><groupId>org.jboss.arquillian.container</groupId><artifactId>arquillian-tomcat-managed-10</artifactId><version>1.2.5.Final</version></dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
          <execution>
            <id>wildfly</id>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
            <configuration>
              <includes><include>**/suite/*IT.java</include></includes>
              <excludes><exclude>${wildfly.left-out}</exclude></excludes>
              <systemPropertyVariables><arquillian.launch>wildfly</arquillian.launch></systemPropertyVariables>
              <reportsDirectory>${project.build.directory}/failsafe-reports/wildfly</reportsDirectory>
              <summaryFile>${project.build.directory}/failsafe-reports/wildfly/summary.xml</summaryFile>
              <additionalClasspathDependencies>
                <dependency><groupId>org.wildfly.arquillian</groupId><artifactId>wildfly-arquillian-container-managed</artifactId><version>5.1.0.Final</version></dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
          <execution>
            <id>payara</id>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
            <configuration>
              <includes><include>${payara.suite}</include></includes>
              <!-- This adapter starts a server for each deployment, and takes a failed one for a success: see MistakesOnPayaraIT. -->
              <excludes><exclude>**/RedeploymentIT.java</exclude><exclude>**/DeploymentIT.java</exclude></excludes>
              <systemPropertyVariables><arquillian.launch>payara</arquillian.launch></systemPropertyVariables>
              <reportsDirectory>${project.build.directory}/failsafe-reports/payara</reportsDirectory>
              <summaryFile>${project.build.directory}/failsafe-reports/payara/summary.xml</summaryFile>
              <additionalClasspathDependencies>
                <dependency><groupId>fish.payara.arquillian</groupId><artifactId>arquillian-payara-micro-managed</artifactId><version>3.1</version></dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
          <execution>
            <id>fleet</id>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
            <configuration><includes><include>**/fleet/*IT.java</include></includes></configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
