package io.vela.broker.topic;

import io.vela.log.read.EntryCache;
import io.vela.platform.Loop;
import io.vela.platform.Platform;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A loop with the topics that belong to it. They share one cache and one timer. */
final class TopicLoop {
    private static final long TICK_MS = 1000;
    private static final long SAMPLE_MS = 10_000;

    /** More topics than this are visited in slices, between which messages flow, and those at rest only for a sample. */
    private static final int SLICE_TOPICS = 1000;

    private final Platform platform;
    private final Loop loop;
    private final EntryCache cache;
    private final Set<Topic> topics = new LinkedHashSet<>();
    private long lastSampleMs;

    TopicLoop(Platform platform, Loop loop, long cacheBytes) {
        this.platform = platform;
        this.loop = loop;
        this.cache = new EntryCache(cacheBytes);
    }

    Loop loop() {
        return loop;
    }

    EntryCache cache() {
        return cache;
    }

    void add(Topic topic) {
        if (topics.add(topic) && lastSampleMs == 0) {
            lastSampleMs = Math.max(1, platform.monotonicMs());
            loop.schedule(TICK_MS, this::tick);
        }
    }

    void remove(Topic topic) {
        topics.remove(topic);
    }

    private void tick() {
        if (topics.isEmpty()) {
            lastSampleMs = 0;
            return;
        }
        long sinceSampleMs = platform.monotonicMs() - lastSampleMs;
        boolean sampling = sinceSampleMs >= SAMPLE_MS;
        if (sampling) {
            lastSampleMs += sinceSampleMs;
        }
        // A topic may fail in its tick, and leave.
        visit(List.copyOf(topics), 0, sampling ? sinceSampleMs / 1000.0 : 0);
    }

    /** @param sampleSeconds 0 unless it is time for a sample */
    private void visit(List<Topic> round, int from, double sampleSeconds) {
        long nowMs = platform.nowMs();
        boolean sparing = sampleSeconds == 0 && round.size() > SLICE_TOPICS;
        int end = Math.min(round.size(), from + SLICE_TOPICS);
        for (Topic topic : round.subList(from, end)) {
            if (sparing && topic.isAtRest()) {
                continue;
            }
            topic.onTick(nowMs);
            if (sampleSeconds > 0) {
                topic.sample(sampleSeconds);
            }
        }
        if (end < round.size()) {
            loop.schedule(1, () -> visit(round, end, sampleSeconds));
        } else {
            cache.onTick();
            loop.schedule(TICK_MS, this::tick);
        }
    }
}
