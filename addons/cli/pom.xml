<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weir-cli</artifactId>
  <name>Weir command line</name>
  <description>Checks a settings file, and replays access logs through it.</description>

  <properties><maven.install.skip>true</maven.install.skip></properties>

  <dependencies>
    <dependency><groupId>dev.weir</groupId><artifactId>weir</artifactId></dependency>
    <!-- Boot's own classes read its settings files, and the starter's turn them into Weir's settings. -->
    <dependency><groupId>dev.weir</groupId><artifactId>weir-spring-boot-starter</artifactId><version>${project.version}</version></dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId><artifactId>spring-boot</artifactId><version>3.5.16</version>
      <exclusions><exclusion><groupId>org.springframework</groupId><artifactId>spring-context</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.springframework</groupId><artifactId>spring-beans</artifactId><version>6.2.19</version></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId><version>4.7.7</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>2.18.4</version></dependency>
    <!-- Redisson checks the settings for Redis, and would complain that it has nowhere to log. -->
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>2.0.17</version></dependency>

    <dependency><groupId>dev.weir</groupId><artifactId>weir-test-support</artifactId><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId><version>3.6.2</version>
        <configuration>
          <outputFile>${project.build.directory}/weir-cli.jar</outputFile>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer"><mainClass>dev.weir.cli.Main</mainClass></transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
          </transformers>
        </configuration>
        <executions><execution><phase>package</phase><goals><goal>shade</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration><redirectTestOutputToFile>true</redirectTestOutputToFile></configuration>
        <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>
      </plugin>
    </plugins>
  </build>
</project>
