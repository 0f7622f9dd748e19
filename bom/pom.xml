<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>weir-bom</artifactId>
  <packaging>pom</packaging>
  <name>Weir BOM</name>
  <description>One version for Weir and its add-ons.</description>

  <properties><maven.deploy.skip>false</maven.deploy.skip></properties>

  <dependencyManagement>
    <dependencies>
      <dependency><groupId>dev.weir</groupId><artifactId>weir</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.weir</groupId><artifactId>weir-spring-boot-starter</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.weir</groupId><artifactId>weir-quarkus</artifactId><version>${project.version}</version></dependency>
      <dependency><groupId>dev.weir</groupId><artifactId>weir-quarkus-deployment</artifactId><version>${project.version}</version></dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <!-- Only the versions above are kept. Those of the parent would override the application's own. -->
        <groupId>org.codehaus.mojo</groupId><artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements><dependencyManagement>interpolate</dependencyManagement><dependencies>remove</dependencies></pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
