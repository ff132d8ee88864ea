package io.vela.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vela.broker.auth.Access;
import io.vela.broker.auth.Caller;
import io.vela.broker.auth.Need;
import io.vela.broker.catalog.Bundle;
import io.vela.broker.catalog.Namespace;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.policy.Grants;
import io.vela.broker.schema.SchemaDefinition;
import io.vela.broker.schema.SchemaKind;
import io.vela.log.archive.Archived;
import io.vela.log.entry.Position;
import io.vela.log.manifest.Manifest;
import io.vela.log.root.ColdCopy;
import io.vela.log.root.LedgerSummary;
import io.vela.log.root.ObjectName;
import io.vela.log.root.Root;
import io.vela.log.root.RootKeeper;
import io.vela.log.root.SealedLedger;
import io.vela.simulator.server.Seeds;
import io.vela.storage.object.BucketOptions;
import io.vela.testkit.Fault;
import io.vela.testkit.MemoryMetadataStore.Operation;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** One broker acts on what it knew before another changed it. */
class StaleBrokerTest {
    private static final NamespaceName NAMESPACE = new NamespaceName("public", "default");
    private static final TopicName TOPIC = TopicName.parse("contested");
    private static final int RACES = 20;

    @Test
    void aFormerOwnerDoesNotDeleteATopicThatOnlyItFindsInactive() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(
                    simulation,
                    2,
                    Map.of(
                            "brokerDeleteInactiveTopicsEnabled", "true",
                            "brokerDeleteInactiveTopicsMaxInactiveDurationSeconds", "5"));
            Member former = loadedAtOwner(fleet);
            Member next = otherThan(former, fleet);
            fleet.run(former, member -> member.session.expireUnnoticed(member.id, 60_000));
            simulation.advance(100);
            fleet.run(next, member -> member.admin.subscriptions().create(TOPIC, "kept", Position.EARLIEST, Map.of()));
            simulation.advance(20_000);
            List<String> names =
                    fleet.call(next, member -> member.admin.subscriptions().list(TOPIC));
            assertThat(names).containsExactly("kept");
        });
    }

    @Test
    void anOwnerThatWritesNothingLearnsThatAnotherBrokerHasTakenItsTopic() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member owner = loadedAtOwner(fleet);
            simulation.advance(300_000);
            fleet.run(otherThan(owner, fleet), member -> takeOverAndMark(member, "taken"));
            simulation.advance(3000);

            Map<String, String> properties =
                    fleet.call(owner, member -> member.broker.control().properties(TOPIC));
            assertThat(properties).containsKey("taken");
        });
    }

    @Test
    void anOwnerLearnsThatItsTopicWasDeletedBehindItsBackThoughTheStoreFailsAtFirst() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(simulation, 1, Map.of());
            Member owner = loadedAtOwner(fleet);
            simulation.advance(10_000);
            String root = TOPIC.logName().rootKey();
            fleet.run(owner, any -> fleet.records.deleteIfPresent(root));
            fleet.records.faults().next(Operation.GET, root::equals, Fault.FAIL_BEFORE);
            simulation.advance(4000);
            Map<TopicName, ?> loaded =
                    fleet.call(owner, member -> member.broker.control().statsOfLoaded());
            assertThat(loaded).isEmpty();
        });
    }

    @Test
    void anOwnerDoesNotKeepReadingTheRootsOfIdleTopics() {
        Seeds.each(1, simulation -> {
            Fleet fleet = new Fleet(simulation, 1, Map.of());
            Member owner = loadedAtOwner(fleet);
            simulation.advance(10_000);
            AtomicInteger reads = new AtomicInteger();
            fleet.records
                    .faults()
                    .always(
                            Operation.GET,
                            key -> key.equals(TOPIC.logName().rootKey()) && reads.incrementAndGet() > 0,
                            Fault.FAIL_BEFORE);
            simulation.advance(300_000);
            assertThat(reads).hasValue(0);
            Map<TopicName, ?> loaded =
                    fleet.call(owner, member -> member.broker.control().statsOfLoaded());
            assertThat(loaded).containsOnlyKeys(TOPIC);
        });
    }

    @Test
    void aBrokerDropsItsTopicsAsSoonAsItHearsThatItsLeaseIsLost() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(simulation, 1, Map.of());
            Member only = loadedAtOwner(fleet);
            fleet.run(only, member -> member.session.expireUnnoticed(member.id, 0));
            simulation.advance(100);
            Map<TopicName, ?> loaded =
                    fleet.call(only, member -> member.broker.control().statsOfLoaded());
            assertThat(loaded).isEmpty();
        });
    }

    @Test
    void aLeaderThatHasJoinedAgainFinishesDeletions() {
        Seeds.each(5, simulation -> {
            Fleet fleet = new Fleet(simulation, 1, Map.of());
            Member only = fleet.members().get(0);
            fleet.run(only, member -> member.session.expireUnnoticed(member.id, 0));
            simulation.advance(100);
            fleet.run(only, member -> member.catalog.namespaces().markDeleting(NAMESPACE));
            simulation.advance(3000);
            Optional<Namespace> left =
                    fleet.call(only, member -> member.catalog.namespaces().find(NAMESPACE));
            assertThat(left).isEmpty();
        });
    }

    @Test
    void aHandoverThatLandsLateLeavesNoTopicBehind() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member former = loadedAtOwner(fleet);
            Optional<String> heir = Optional.of(otherThan(former, fleet).id);
            fleet.records.faults().always(Operation.PUT, key -> key.startsWith("cluster/owners"), Fault.LAND_LATE);
            assertThatIOException()
                    .isThrownBy(() ->
                            fleet.run(former, member -> member.coordination.unload(NAMESPACE, Bundle.WHOLE, heir)));
            fleet.run(former, member -> member.broker.control().stats(TOPIC));
            fleet.records.faults().heal();
            simulation.advance(11_000);
            assertThat(fleet.call(former, member -> member.broker.control().statsOfLoaded())
                            .keySet())
                    .isEmpty();
        });
    }

    @Test
    void aFailedDeletionIsNotCarriedOutAfterAnotherBrokerHasUsedTheNamespace() {
        Seeds.each(1, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member first = fleet.members().get(0);
            fleet.records.faults().always(Operation.DELETE, key -> key.startsWith("namespaces"), Fault.FAIL_BEFORE);
            assertThatIOException()
                    .isThrownBy(() ->
                            fleet.run(first, member -> member.admin.namespaces().delete(NAMESPACE, false)));
            fleet.records.faults().heal();
            fleet.run(
                    otherThan(first, fleet), member -> member.admin.partitions().create(TOPIC, 1, Map.of()));
            Optional<Namespace> left =
                    fleet.call(first, member -> member.catalog.namespaces().find(NAMESPACE));
            assertThat(left).isPresent();
        });
    }

    @Test
    void aNonPersistentTopicThatIsCreatedAsItsBundleMovesCanBeUsed() {
        TopicName topic = TopicName.parse("non-persistent://public/default/fleeting");
        Seeds.each(RACES, simulation -> {
            simulation.delayStoreCalls(3);
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member former = fleet.ownerOf(topic);
            Member next = otherThan(former, fleet);
            CompletableFuture<?> creation =
                    fleet.ask(former, member -> member.broker.control().create(topic, Map.of()));
            simulation.advance(simulation.random().nextInt(15));
            fleet.run(former, member -> member.coordination.unload(NAMESPACE, Bundle.WHOLE, Optional.of(next.id)));
            simulation.runUntil(creation::isDone);
            fleet.run(next, member -> member.broker.control().create(topic, Map.of()));
            assertThat(fleet.call(next, member -> member.broker.control().stats(topic)).ownerBroker)
                    .isEqualTo(next.id);
        });
    }

    @Test
    void anOwnerWaitsForATopicThatAnotherBrokerIsRestoring() {
        Seeds.each(2, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member owner = fleet.ownerOf(TOPIC);
            CompletableFuture<?> restore = fleet.ask(otherThan(owner, fleet), member -> {
                member.broker.archives().rebuild(archived(), Archived.Hold.BORROW, () -> member.platform.sleep(2000));
                return true;
            });
            simulation.advance(500);
            Map<String, String> properties =
                    fleet.call(owner, member -> member.broker.control().properties(TOPIC));
            assertThat(properties).containsKey("restored");
            simulation.await(restore);
        });
    }

    @Test
    void aGrantCountsAtOnceAtEveryBroker() {
        Caller caller = new Caller("writer", Optional.empty(), Caller.NEVER);
        Fleet.Step check = member -> member.broker.authorizer().check(caller, Need.on(Access.PRODUCER, TOPIC));
        Seeds.each(5, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of("authorizationEnabled", "true"));
            Member asked = fleet.members().get(0);
            simulation.advance(100);
            assertThatThrownBy(() -> fleet.run(asked, check)).hasMessageContaining("not authorized");
            fleet.run(
                    otherThan(asked, fleet),
                    member -> member.catalog
                            .policies()
                            .change(
                                    NAMESPACE,
                                    set -> Grants.change(set, old -> old.withRole("writer", List.of(Grants.PRODUCE)))));
            fleet.run(asked, check);
        });
    }

    @Test
    void aProducerGetsNoVersionThatAnotherBrokerHasDeleted() {
        SchemaDefinition schema = SchemaDefinition.ofText(SchemaKind.STRING, "", Map.of());
        Fleet.Request<Long> admit = member -> member.admin.schemas().admitProducer(TOPIC, schema);
        Seeds.each(5, simulation -> {
            Fleet fleet = new Fleet(simulation, 2, Map.of());
            Member owner = loadedAtOwner(fleet);
            fleet.call(owner, admit);
            simulation.advance(100);
            long deleted = fleet.call(owner, admit);
            fleet.run(otherThan(owner, fleet), member -> member.admin.schemas().delete(TOPIC, false));
            assertThat(fleet.call(owner, admit)).isGreaterThan(deleted);
        });
    }

    private static Archived archived() {
        ObjectName folder = new ObjectName("bucket", "source/public/default/contested/life/");
        SealedLedger ledger = new SealedLedger(
                new LedgerSummary(7, 0, 1, 0, 1, 100, 1, 1, 1),
                Root.NO_LOCATOR,
                new ColdCopy(new ObjectName("bucket", folder.key() + "segments/one"), 200, 50, 1, 0));
        return new Archived(
                folder,
                new Manifest(
                        "source",
                        TOPIC.logName(),
                        "life",
                        new Manifest.Version(1, 1),
                        1,
                        8,
                        Map.of("restored", "yes"),
                        Map.of(),
                        List.of(ledger)),
                BucketOptions.NONE);
    }

    private static Member loadedAtOwner(Fleet fleet) throws IOException {
        Member owner = fleet.ownerOf(TOPIC);
        fleet.run(owner, member -> {
            member.broker.control().create(TOPIC, Map.of());
            member.broker.control().stats(TOPIC);
        });
        return owner;
    }

    /** As a broker does that has not heard of the end of its lease. */
    private static void takeOverAndMark(Member member, String mark) throws IOException {
        RootKeeper.takeOver(member.platform, member.session, TOPIC.logName())
                .orElseThrow()
                .update(draft -> draft.properties = Map.of(mark, "yes"));
    }

    private static Member otherThan(Member one, Fleet fleet) {
        return fleet.members().stream()
                .filter(member -> !member.id.equals(one.id))
                .findFirst()
                .orElseThrow();
    }
}
