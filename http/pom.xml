<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.vela</groupId>
    <artifactId>vela</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>vela-http</artifactId>
  <description>The admin and lookup routes.</description>

  <dependencies>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-metrics</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-functions</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-console</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-web</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
