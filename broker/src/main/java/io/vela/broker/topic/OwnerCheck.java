package io.vela.broker.topic;

import io.vela.broker.naming.TopicName;
import io.vela.platform.Failures;
import io.vela.platform.Loop;
import io.vela.platform.Workers;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that the loaded topics are still this broker's. It is thread-safe.
 *
 * <p>A broker that has not yet heard of the end of its lease can take a topic from its rightful owner, or delete it. A
 * write would show that, but an owner that only has consumers would leave them waiting. So a root record is read again
 * when the store says that it has changed. Topics that nobody writes cost nothing.
 */
final class OwnerCheck {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerCheck.class);

    /** Most changes are the owner's own, and those within this time share one read. */
    private static final long DELAY_MS = 1000;

    private final Loop timers;
    private final Function<TopicName, @Nullable Topic> loaded;
    private final Workers worker;
    private final Set<TopicName> doubted = new LinkedHashSet<>();
    private boolean roundIsPending;
    private volatile boolean active;

    OwnerCheck(
            TopicServices services,
            Loop timers,
            Function<TopicName, @Nullable Topic> loaded,
            Supplier<List<Topic>> allLoaded) {
        this.timers = timers;
        this.loaded = loaded;
        this.worker = services.platform().newWorkers("owner-check", 1);
        this.active = !services.ownership().isAlone();
        if (active) {
            services.catalog().onTopicChange(this::doubt, () -> allLoaded.get().forEach(topic -> doubt(topic.name())));
        }
    }

    /** Also for a topic that has just been loaded, since changes until then were passed over. It does not block. */
    void doubt(TopicName name) {
        if (active && name.isPersistent() && loaded.apply(name) != null) {
            synchronized (this) {
                doubted.add(name);
                planRound();
            }
        }
    }

    void close() {
        active = false;
        worker.close();
    }

    private synchronized void planRound() {
        if (!roundIsPending && !doubted.isEmpty() && active) {
            roundIsPending = true;
            timers.schedule(DELAY_MS, () -> worker.start(this::round));
        }
    }

    private void round() {
        List<TopicName> names = takeDoubted();
        for (int done = 0; done < names.size() && active; done++) {
            try {
                confirm(names.get(done));
            } catch (IOException | RuntimeException e) {
                LOG.debug("The check of {} has to wait: {}", names.get(done), Failures.describe(e));
                // The store is most likely down. The one that failed goes last, in case the trouble is its own.
                names.subList(done + 1, names.size()).forEach(this::doubt);
                doubt(names.get(done));
                break;
            }
        }
        endRound();
    }

    private void confirm(TopicName name) throws IOException {
        Topic topic = loaded.apply(name);
        if (topic != null) {
            topic.log().confirmOwner();
        }
    }

    private synchronized List<TopicName> takeDoubted() {
        List<TopicName> names = List.copyOf(doubted);
        doubted.clear();
        return names;
    }

    private synchronized void endRound() {
        roundIsPending = false;
        planRound();
    }
}
