<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.vela</groupId>
    <artifactId>vela</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>vela-cluster</artifactId>
  <description>The roles of a cluster, which alone load BookKeeper, ZooKeeper and etcd.</description>

  <properties>
    <!-- These tests mostly wait, and the rest of the build waits for them. -->
    <forkCount>2</forkCount>
    <!-- As `touch -t` reads it. -->
    <maven.build.timestamp.format>yyyyMMddHHmm.ss</maven.build.timestamp.format>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-driver-bookkeeper</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-driver-zookeeper</artifactId>
    </dependency>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-driver-etcd</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.bookkeeper.stats</groupId>
      <artifactId>prometheus-metrics-provider</artifactId>
      <version>4.18.2</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.logging.log4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- ZooKeeper's server needs these two, and leaves them to whoever runs it. -->
    <dependency>
      <groupId>io.dropwizard.metrics</groupId>
      <artifactId>metrics-core</artifactId>
      <version>4.2.40</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
      <version>1.1.10.8</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>vela-cluster</finalName>
    <plugins>
      <!-- For bin/vela, which reuses this build if no source has changed since the time in the file's name. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath/${maven.build.timestamp}</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
