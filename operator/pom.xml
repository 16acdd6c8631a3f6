<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuinventory</groupId>
    <artifactId>gpu-inventory</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpu-inventory-operator</artifactId>
  <description>From inventories to pools, fleet, profiles, node conditions and taints: the cluster commands.</description>

  <dependencies>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-image</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.javaoperatorsdk</groupId>
      <artifactId>operator-framework-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
      <version>2.5</version>
    </dependency>
  </dependencies>
</project>
