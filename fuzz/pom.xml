<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.vela</groupId>
    <artifactId>vela</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>vela-fuzz</artifactId>
  <description>Jazzer's targets. Each is in the package of its parser, so that it can reach it.</description>

  <dependencies>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
