package io.vela.broker.subscription;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.log.entry.Position;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.pulsar.common.api.proto.CommandSubscribe.SubType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashOwnersTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRangesAgreeWithRoutingAsConsumersComeAndGo(boolean consistent) {
        HashOwners owners = new HashOwners(KeyPolicy.AUTO_SPLIT, consistent);
        List<Subscriber> consumers = IntStream.range(0, 4)
                .mapToObj(i -> consumer("c" + i, KeyPolicy.AUTO_SPLIT))
                .toList();
        for (Subscriber consumer : consumers) {
            owners.add(consumer);
            assertRangesMatchOwners(owners);
        }
        for (Subscriber consumer : consumers) {
            owners.remove(consumer);
            assertRangesMatchOwners(owners);
        }
    }

    @Test
    void stickyRangesKeepTheirGapsAndAreJoinedWhereTheyTouch() {
        KeyPolicy policy = new KeyPolicy(
                true,
                List.of(new KeyPolicy.Range(5, 9), new KeyPolicy.Range(10, 20), new KeyPolicy.Range(22, 22)),
                false);
        HashOwners owners = new HashOwners(policy, true);
        Subscriber consumer = consumer("c", policy);
        owners.add(consumer);

        assertThat(owners.ranges().get(consumer)).containsExactly(new int[] {5, 20}, new int[] {22, 22});
    }

    private static void assertRangesMatchOwners(HashOwners owners) {
        Subscriber[] listed = new Subscriber[KeyPolicy.HASHES];
        owners.ranges()
                .forEach(
                        (owner, ranges) -> ranges.forEach(range -> Arrays.fill(listed, range[0], range[1] + 1, owner)));
        assertThat(IntStream.range(0, KeyPolicy.HASHES)
                        .filter(hash -> !Objects.equals(listed[hash], owners.ownerOf(hash)))
                        .findFirst())
                .as("a hash that is listed under the wrong consumer")
                .isEmpty();
    }

    private static Subscriber consumer(String name, KeyPolicy keys) {
        return new Subscriber(
                null,
                new SubscribeRequest(
                        "s",
                        SubType.Key_Shared,
                        true,
                        false,
                        false,
                        Position.EARLIEST,
                        0,
                        Map.of(),
                        name,
                        0,
                        keys,
                        false,
                        SubscribeRequest.NO_EPOCH),
                0);
    }

    @Test
    void thousandsOfConsumersEachOwnHashes() {
        HashOwners owners = new HashOwners(KeyPolicy.AUTO_SPLIT, true);
        List<Subscriber> consumers = IntStream.range(0, 3000)
                .mapToObj(i -> consumer("c" + i, KeyPolicy.AUTO_SPLIT))
                .toList();
        consumers.forEach(owners::add);
        assertThat(owners.ranges()).hasSize(3000);
        consumers.subList(0, 2999).forEach(owners::remove);
        assertThat(owners.ranges()).containsOnlyKeys(consumers.get(2999));
    }
}
