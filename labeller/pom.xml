<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuinventory</groupId>
    <artifactId>gpu-inventory</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpu-inventory-labeller</artifactId>
  <description>Probes, assessment and publishing: the commands that run on a node.</description>

  <dependencies>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.18.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The other modules' tests use the test hosts and the stand-in driver. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <phase>process-test-classes</phase>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
