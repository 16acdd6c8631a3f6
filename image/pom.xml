<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuinventory</groupId>
    <artifactId>gpu-inventory</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpu-inventory-image</artifactId>
  <description>From a registry or an archive to what an image was built for. It knows nothing of Kubernetes.</description>

  <dependencies>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-28</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djdk.net.hosts.file=src/test/resources/hosts -Dsun.net.httpserver.nodelay=true</argLine>
        </configuration>
      </plugin>
      <plugin>
        <!-- The other modules' tests build their images with these tests' helpers. -->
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
