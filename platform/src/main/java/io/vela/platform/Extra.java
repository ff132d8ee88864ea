package io.vela.platform;

import java.util.function.Function;

/** A feature whose large libraries an embedded server has only on request. Every other server has them all. */
public enum Extra {
    SQL("SQL", "org/duckdb/DuckDBDriver"),
    ICEBERG("An export to Iceberg", "org/apache/iceberg/Table"),
    KAFKA("The Kafka connector", "org/apache/kafka/clients/KafkaClient"),
    HDFS("Offload to HDFS", "org/apache/hadoop/fs/FileSystem"),
    S3("Offload to S3", "software/amazon/awssdk/services/s3/S3Client"),
    GCS("Offload to Google Cloud Storage", "com/google/api/services/storage/Storage"),
    AZURE("Offload to Azure", "com/azure/storage/blob/BlobClient");

    private final String title;
    private final String libraryClass;

    Extra(String title, String libraryClass) {
        this.title = title;
        this.libraryClass = libraryClass;
    }

    /** It loads no class. Call it before one of the library's is needed, since a linkage error halts a server. */
    public <E extends Exception> void require(Function<String, E> refusal) throws E {
        if (Extra.class.getResource("/" + libraryClass + ".class") == null) {
            throw refusal.apply(title + " needs libraries that this server lacks. For an embedded server, add the"
                    + " dependency io.vela:vela-embedded with the classifier extras");
        }
    }
}
