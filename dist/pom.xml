<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.vela</groupId>
    <artifactId>vela</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>vela-dist</artifactId>
  <description>Packs the archive that runs every role with only a JRE.</description>

  <properties>
    <!-- Names the class paths that this build of cli and cluster has written. -->
    <maven.build.timestamp.format>yyyyMMddHHmm.ss</maven.build.timestamp.format>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <!-- Only so that it is built first. -->
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-cluster</artifactId>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <arguments>
                <argument>-XX:TieredStopAtLevel=1</argument>
                <argument>-XX:+UseSerialGC</argument>
                <argument>-cp</argument>
                <classpath/>
                <argument>io.vela.dist.Packer</argument>
                <argument>${project.basedir}/..</argument>
                <argument>${settings.localRepository}</argument>
                <argument>${project.version}</argument>
                <argument>${maven.build.timestamp}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
