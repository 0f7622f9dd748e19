<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.weir</groupId>
  <artifactId>weir-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Weir parent</name>

  <modules>
    <module>test-support</module>
    <module>src</module>
    <module>bom</module>
    <module>server-config/tomcat</module>
    <module>server-config/wildfly</module>
    <module>server-config/payara</module>
    <module>server-config/jetty</module>
    <module>example-war</module>
    <module>addons/spring-boot</module>
    <module>addons/spring-boot/example</module>
    <module>addons/quarkus/runtime</module>
    <module>addons/quarkus/deployment</module>
    <module>stack-tests/quarkus</module>
    <module>stack-tests/spring</module>
    <module>addons/cli</module>
    <module>benchmarks</module>
    <module>benchmarks/gateway</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-12-25T00:00:00Z</project.build.outputTimestamp>
    <!-- InvalidBlockTag does not know @hidden; doclint checks the tags. -->
    <errorprone.checks>-Xplugin:ErrorProne -Xep:InvalidBlockTag:OFF -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/generated-sources/.*</errorprone.checks>
    <!-- Each module that users depend on turns it off. -->
    <maven.deploy.skip>true</maven.deploy.skip>
    <tomcat.version>11.0.24</tomcat.version>
    <wildfly.version>39.0.1.Final</wildfly.version>
    <payara.version>6.2025.10</payara.version>
    <h2.version>2.5.252</h2.version>
    <postgresql.version>42.7.15</postgresql.version>
    <weld.version>5.1.6.Final</weld.version>
    <jersey.version>3.1.11</jersey.version>
    <quarkus.version>3.33.2</quarkus.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>org.junit</groupId><artifactId>junit-bom</artifactId><version>5.14.5</version><type>pom</type><scope>import</scope></dependency>
      <dependency><groupId>dev.weir</groupId><artifactId>weir</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.weir</groupId><artifactId>weir-test-support</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>jakarta.servlet</groupId><artifactId>jakarta.servlet-api</artifactId><version>6.0.0</version></dependency>
      <dependency><groupId>jakarta.enterprise</groupId><artifactId>jakarta.enterprise.cdi-api</artifactId><version>4.0.1</version></dependency>
      <dependency><groupId>jakarta.ws.rs</groupId><artifactId>jakarta.ws.rs-api</artifactId><version>3.1.0</version></dependency>
      <dependency><groupId>jakarta.ejb</groupId><artifactId>jakarta.ejb-api</artifactId><version>4.0.1</version></dependency>
      <dependency><groupId>jakarta.enterprise.concurrent</groupId><artifactId>jakarta.enterprise.concurrent-api</artifactId><version>3.0.3</version></dependency>
      <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-api</artifactId><version>2.1.1</version></dependency>
      <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-client-api</artifactId><version>2.1.1</version></dependency>
      <dependency>
        <groupId>jakarta.security.enterprise</groupId><artifactId>jakarta.security.enterprise-api</artifactId><version>3.0.0</version>
        <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
      </dependency>
      <dependency><groupId>jakarta.json</groupId><artifactId>jakarta.json-api</artifactId><version>2.1.3</version></dependency>
      <dependency><groupId>org.eclipse.microprofile.config</groupId><artifactId>microprofile-config-api</artifactId><version>3.1</version></dependency>
      <dependency><groupId>org.eclipse.microprofile.jwt</groupId><artifactId>microprofile-jwt-auth-api</artifactId><version>2.1</version></dependency>
      <dependency><groupId>org.eclipse.microprofile.rest.client</groupId><artifactId>microprofile-rest-client-api</artifactId><version>3.0.1</version></dependency>
      <dependency><groupId>io.smallrye.config</groupId><artifactId>smallrye-config</artifactId><version>3.18.1</version></dependency>
      <dependency><groupId>org.jboss.logging</groupId><artifactId>jboss-logging</artifactId><version>3.6.3.Final</version></dependency>
      <dependency><groupId>org.eclipse.parsson</groupId><artifactId>parsson</artifactId><version>1.1.9</version></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>org.jspecify</groupId><artifactId>jspecify</artifactId><version>1.0.1</version><scope>provided</scope></dependency>
    <dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.assertj</groupId><artifactId>assertj-core</artifactId><version>3.27.7</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version>
          <configuration><proc>none</proc></configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version>
          <configuration><redirectTestOutputToFile>true</redirectTestOutputToFile></configuration>
        </plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.4</version></plugin>
        <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
        <plugin><artifactId>maven-war-plugin</artifactId><version>3.5.1</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
        <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
        <plugin><artifactId>maven-deploy-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId><version>3.4.0</version>
          <executions><execution><goals><goal>jar-no-fork</goal></goals></execution></executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId><version>3.12.0</version>
          <configuration>
            <excludePackageNames>*.internal:*.internal.*</excludePackageNames>
            <doclint>all</doclint>
            <quiet>true</quiet>
            <notimestamp>true</notimestamp>
            <detectOfflineLinks>false</detectOfflineLinks>
          </configuration>
          <executions><execution><goals><goal>jar</goal></goals></execution></executions>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId><artifactId>flatten-maven-plugin</artifactId><version>1.8.0</version>
          <configuration>
            <flattenMode>oss</flattenMode>
            <outputDirectory>${project.build.directory}</outputDirectory>
          </configuration>
          <executions><execution><phase>process-resources</phase><goals><goal>flatten</goal></goals></execution></executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <includes><include>main/java/**/*.java</include><include>test/java/**/*.java</include><include>src/*/java/**/*.java</include></includes>
            <palantirJavaFormat><version>2.103.0</version></palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- bin/test-servers turns it on. -->
      <id>other-servers</id>
      <modules>
        <module>server-config/liberty</module>
        <module>server-config/tomee</module>
        <module>server-config/helidon</module>
      </modules>
    </profile>
    <profile>
      <!-- Payara 6 does not run on Java 25, and Payara 7 does not run on Java 17. -->
      <id>payara-7</id>
      <activation><jdk>[22,)</jdk></activation>
      <properties><payara.version>7.2026.11</payara.version></properties>
    </profile>
    <profile>
      <!-- Format and Error Prone on everything, NullAway on the sources. bin/test turns it on. -->
      <id>lint</id>
      <properties><maven.compiler.failOnWarning>true</maven.compiler.failOnWarning></properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-serial,-classfile,-path,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path><groupId>com.google.errorprone</groupId><artifactId>error_prone_core</artifactId><version>2.42.0</version></path>
                <path><groupId>com.uber.nullaway</groupId><artifactId>nullaway</artifactId><version>0.14.4</version></path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.checks} -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.checks} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
