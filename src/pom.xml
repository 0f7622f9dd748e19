<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>weir</artifactId>
  <name>Weir</name>
  <description>Rate limiting for Jakarta EE: exact on one node, or across a fleet that shares a Redis or a database.</description>

  <properties><maven.deploy.skip>false</maven.deploy.skip></properties>

  <dependencies>
    <dependency>
      <groupId>org.redisson</groupId><artifactId>redisson</artifactId><version>4.8.0</version>
      <!-- Weir sends bytes to scripts. An application that needs more of Redisson declares it itself. -->
      <exclusions>
        <exclusion><groupId>net.bytebuddy</groupId><artifactId>byte-buddy</artifactId></exclusion>
        <exclusion><groupId>javax.cache</groupId><artifactId>cache-api</artifactId></exclusion>
        <exclusion><groupId>org.jodd</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.projectreactor</groupId><artifactId>reactor-core</artifactId></exclusion>
        <exclusion><groupId>org.reactivestreams</groupId><artifactId>reactive-streams</artifactId></exclusion>
        <exclusion><groupId>io.reactivex.rxjava3</groupId><artifactId>rxjava</artifactId></exclusion>
        <exclusion><groupId>com.esotericsoftware</groupId><artifactId>kryo</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-compression</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-protobuf</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-marshalling</artifactId></exclusion>
      </exclusions>
    </dependency>

    <!-- Both are small, bring nothing along, and are picked up by no framework, as Jackson or Gson would be. -->
    <dependency><groupId>com.grack</groupId><artifactId>nanojson</artifactId><version>1.10</version></dependency>
    <dependency><groupId>org.jvnet.mimepull</groupId><artifactId>mimepull</artifactId><version>1.11.0</version></dependency>

    <dependency><groupId>jakarta.servlet</groupId><artifactId>jakarta.servlet-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.enterprise</groupId><artifactId>jakarta.enterprise.cdi-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.ws.rs</groupId><artifactId>jakarta.ws.rs-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.ejb</groupId><artifactId>jakarta.ejb-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.enterprise.concurrent</groupId><artifactId>jakarta.enterprise.concurrent-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.security.enterprise</groupId><artifactId>jakarta.security.enterprise-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>javax.cache</groupId><artifactId>cache-api</artifactId><version>1.1.1</version><scope>provided</scope></dependency>
    <dependency><groupId>org.springframework</groupId><artifactId>spring-context</artifactId><version>6.2.19</version><scope>provided</scope></dependency>
    <dependency><groupId>jakarta.json</groupId><artifactId>jakarta.json-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.config</groupId><artifactId>microprofile-config-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.jwt</groupId><artifactId>microprofile-jwt-auth-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.eclipse.microprofile.rest.client</groupId><artifactId>microprofile-rest-client-api</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.glassfish.jersey.core</groupId><artifactId>jersey-client</artifactId><version>${jersey.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-stdlib</artifactId><version>2.4.21</version><scope>provided</scope></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-core</artifactId><version>1.18.0</version><scope>provided</scope></dependency>
    <dependency>
      <groupId>io.undertow</groupId><artifactId>undertow-core</artifactId><version>2.3.23.Final</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.undertow</groupId><artifactId>undertow-servlet</artifactId><version>2.3.23.Final</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>

    <dependency><groupId>dev.weir</groupId><artifactId>weir-test-support</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.jboss.weld.se</groupId><artifactId>weld-se-core</artifactId><version>${weld.version}</version><scope>test</scope></dependency>
    <dependency><groupId>io.smallrye.config</groupId><artifactId>smallrye-config</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.eclipse.parsson</groupId><artifactId>parsson</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.glassfish.jersey.core</groupId><artifactId>jersey-server</artifactId><version>${jersey.version}</version><scope>test</scope></dependency>
    <dependency><groupId>org.glassfish.jersey.inject</groupId><artifactId>jersey-hk2</artifactId><version>${jersey.version}</version><scope>test</scope></dependency>
    <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>jakarta.websocket</groupId><artifactId>jakarta.websocket-client-api</artifactId><scope>test</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.5.1</version><scope>test</scope></dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>${h2.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>${postgresql.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
      <version>3.5.11</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <version>9.7.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.1.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>main/java</sourceDirectory>
    <testSourceDirectory>test/java</testSourceDirectory>
    <resources>
      <resource><directory>main/resources</directory></resource>
      <resource><directory>../lua</directory><targetPath>dev/weir/lua</targetPath></resource>
    </resources>
    <testResources><testResource><directory>test/resources</directory></testResource></testResources>
    <plugins>
      <plugin>
        <!-- Many of these tests wait for a store, and every other module waits for them. -->
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration><forkCount>2</forkCount></configuration>
      </plugin>
      <plugin>
        <!-- An application's own Redisson replaces Weir's, so try the oldest that the manual allows. -->
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <includes><include>OlderRedissonIT</include><include>RedisContractTest$Cluster</include></includes>
          <excludes><exclude>none</exclude></excludes>
          <classpathDependencyExcludes><exclude>org.redisson:redisson</exclude><exclude>io.netty:*</exclude></classpathDependencyExcludes>
          <additionalClasspathDependencies>
            <dependency><groupId>org.redisson</groupId><artifactId>redisson</artifactId><version>3.49.0</version></dependency>
          </additionalClasspathDependencies>
        </configuration>
        <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>dev.weir</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin><artifactId>maven-javadoc-plugin</artifactId></plugin>
      <plugin><groupId>org.codehaus.mojo</groupId><artifactId>flatten-maven-plugin</artifactId></plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- bin/api-check builds the older JAR and names it here. -->
      <id>api-check</id>
      <activation><property><name>api.baseline</name></property></activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId><artifactId>japicmp-maven-plugin</artifactId><version>0.27.0</version>
            <configuration>
              <oldVersion><file><path>${api.baseline}</path></file></oldVersion>
              <parameter>
                <excludes>
                  <exclude>*.internal</exclude>
                  <!-- The members that the released Javadoc marks @hidden. -->
                  <exclude>dev.weir.Policy#definition()</exclude>
                  <exclude>dev.weir.Policy#of(dev.weir.internal.policy.PolicyDefinition)</exclude>
                  <exclude>dev.weir.Store#backend()</exclude>
                  <exclude>dev.weir.memory.InMemoryStore#backend()</exclude>
                  <exclude>dev.weir.redis.RedisStore#backend()</exclude>
                </excludes>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
              </parameter>
            </configuration>
            <executions><execution><phase>verify</phase><goals><goal>cmp</goal></goals></execution></executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
