package io.vela.acceptance.tiering;

import static io.vela.acceptance.fixture.Messages.numbers;
import static io.vela.acceptance.fixture.Messages.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.vela.acceptance.fixture.Folders;
import io.vela.acceptance.fixture.Messages;
import io.vela.acceptance.fixture.StandaloneOnly;
import io.vela.acceptance.fixture.TestServer;
import io.vela.acceptance.fixture.VelaOnly;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.pulsar.client.api.Producer;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@VelaOnly
@StandaloneOnly("It copies the data folder")
class OldBackupTest {
    @TempDir
    static Path buckets;

    private final Path bucket = Tiering.newFolder(buckets);

    @RegisterExtension
    final TestServer original = Tiering.offloadingTo(bucket);

    @RegisterExtension
    final TestServer copy = Tiering.offloadingTo(bucket);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatIsBehindItsBucketRefusesToWriteThereAndDeletesNothing(boolean offloadedBefore) throws Exception {
        String topic = original.topic();
        original.publish(numbers(0, 5));
        if (offloadedBefore) {
            Tiering.offloadAll(original, topic);
        }
        original.stop();
        Folders.copy(original.dataDir(), copy.dataDir());
        original.publish(numbers(5, 10));
        Tiering.offloadAll(original, topic);
        original.stop();
        List<File> objects = Folders.files(bucket);

        try (Producer<String> producer =
                copy.client().newProducer(Messages.TEXT).topic(topic).create()) {
            producer.send("astray");
        }
        // Each loading raises the epoch, which so passes that of the bucket's manifest.
        for (int load = 0; load < 3; load++) {
            assertThat(Tiering.tryOffload(copy.admin(), topic).getLastError()).contains("The bucket is ahead");
            copy.admin().topics().unload(topic);
        }
        copy.admin().topics().delete(topic, true);

        assertThat(Folders.files(bucket)).containsExactlyInAnyOrderElementsOf(objects);
        Tiering.restore(copy, "{'adopt': true}");
        assertThat(values(Tiering.readAll(copy, topic))).isEqualTo(numbers(0, 10));
    }
}
