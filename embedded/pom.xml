<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.vela</groupId>
    <artifactId>vela</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>vela-embedded</artifactId>
  <description>Starts Vela in the caller's JVM, and for JUnit tests.</description>

  <properties>
    <extras.directory>${project.build.directory}/extras</extras.directory>
    <bundle.folder>META-INF/vela/lib</bundle.folder>
    <!-- The libraries of io.vela.platform.Extra, by the start of their group's name. -->
    <extras.groups>
      org.duckdb,
      org.apache.iceberg, org.apache.parquet, org.locationtech, org.postgresql, com.github.ben-manes,
      org.apache.hadoop, org.xerial.snappy, org.apache.kafka, at.yawk.lz4,
      software.amazon, org.apache.httpcomponents,
      com.google.api, com.google.auth, com.google.http-client, com.google.oauth-client, io.grpc, io.opencensus,
      com.azure, io.projectreactor
    </extras.groups>
  </properties>

  <!-- None reaches a user's class path. The server and its libraries are packed inside the jar instead. -->
  <dependencies>
    <dependency>
      <groupId>io.vela</groupId>
      <artifactId>vela-server</artifactId>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution>
            <id>forget-earlier-libraries</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>clean</goal>
            </goals>
            <configuration>
              <excludeDefaultDirectories>true</excludeDefaultDirectories>
              <filesets>
                <fileset>
                  <directory>${project.build.directory}</directory>
                  <includes>
                    <include>*/${bundle.folder}/*</include>
                  </includes>
                </fileset>
              </filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <includeScope>runtime</includeScope>
          <prependGroupId>true</prependGroupId>
          <silent>true</silent>
        </configuration>
        <executions>
          <execution>
            <id>core</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <excludeGroupIds>${extras.groups}</excludeGroupIds>
              <outputDirectory>${project.build.outputDirectory}/${bundle.folder}</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>extras</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>${extras.groups}</includeGroupIds>
              <outputDirectory>${extras.directory}/${bundle.folder}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- Jars are compressed already, and each JVM copies them out. -->
            <compress>false</compress>
          </archive>
        </configuration>
        <executions>
          <execution>
            <id>extras</id>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>extras</classifier>
              <classesDirectory>${extras.directory}</classesDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The tests need the bundle, which needs the other modules' jars. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <classpathDependencyExcludes>org.slf4j:slf4j-jdk14</classpathDependencyExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
