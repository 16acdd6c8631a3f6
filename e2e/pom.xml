<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gpuinventory</groupId>
    <artifactId>gpu-inventory</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpu-inventory-e2e</artifactId>
  <description>Tests and benchmarks of the built distribution on a real control plane.</description>

  <properties>
    <forks>3</forks>
    <excludedGroups>long</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-labeller</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.gpuinventory</groupId>
      <artifactId>gpu-inventory-image</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Most of a class's time goes to waiting, and those that do harm have a control plane of their own. -->
          <forkCount>${forks}</forkCount>
          <!-- StaleAnswersIT waits for minutes, which is best done while others work. -->
          <runOrder>reversealphabetical</runOrder>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>long</id>
      <activation>
        <property>
          <name>long</name>
        </property>
      </activation>
      <properties>
        <excludedGroups>nothing</excludedGroups>
      </properties>
    </profile>
    <profile>
      <id>native</id>
      <activation>
        <property>
          <name>native</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <!-- Between them these use every command and every kind, so metadata that is missing fails here. -->
              <execution>
                <id>on-the-binary</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>%regex[.*/(Native|Spine|SteerByImage|Repair|Dra|Leadership|Inspect|Explain|OnCall|Prune)IT.class]</include>
                  </includes>
                  <systemPropertyVariables>
                    <product>native</product>
                  </systemPropertyVariables>
                  <reportsDirectory>${project.build.directory}/native-reports</reportsDirectory>
                  <summaryFile>${project.build.directory}/native-reports/failsafe-summary.xml</summaryFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
