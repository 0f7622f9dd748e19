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

  <artifactId>weir-liberty</artifactId>
  <packaging>pom</packaging>
  <name>Weir on Open Liberty</name>
  <description>Fetches Open Liberty.</description>

  <properties><maven.install.skip>true</maven.install.skip></properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>server</id><phase>package</phase><goals><goal>unpack</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem><groupId>io.openliberty</groupId><artifactId>openliberty-runtime</artifactId><version>25.0.0.9</version><type>zip</type></artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/server</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
