<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>weir-quarkus-deployment</artifactId>
  <name>Weir for Quarkus, at build time</name>
  <description>What Quarkus runs while it builds an application with Weir.</description>

  <properties><maven.deploy.skip>false</maven.deploy.skip></properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>io.quarkus</groupId><artifactId>quarkus-bom</artifactId><version>${quarkus.version}</version><type>pom</type><scope>import</scope></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency><groupId>dev.weir</groupId><artifactId>weir-quarkus</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>io.quarkus</groupId><artifactId>quarkus-rest-deployment</artifactId></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive><manifestEntries><Automatic-Module-Name>dev.weir.quarkus.deployment</Automatic-Module-Name></manifestEntries></archive>
        </configuration>
      </plugin>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin>
        <!-- No class here is for users to call, and a repository still asks for Javadoc. -->
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration><excludePackageNames>none</excludePackageNames><doclint>all,-missing</doclint></configuration>
      </plugin>
      <plugin><groupId>org.codehaus.mojo</groupId><artifactId>flatten-maven-plugin</artifactId></plugin>
    </plugins>
  </build>
</project>
