package io.vela.simulator.server;

import io.vela.testkit.Fault;
import io.vela.testkit.Faults;
import io.vela.testkit.MemoryMetadataStore;
import io.vela.testkit.MemoryObjectStore;
import io.vela.testkit.SimulatedDisk;
import io.vela.testkit.Simulation;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** What outlives the server's process, and the ways to make it misbehave. */
public final class Stores {
    private static final long DISK_BYTES = 1L << 40;
    /** Longer than the retries of any write that met a fault. */
    private static final long AFTERMATH_MS = 1000;

    final SimulatedDisk disk;
    final MemoryMetadataStore metadata;
    final MemoryObjectStore bucket;
    private final Simulation simulation;
    private final Trace trace;
    private long healthyFromMs;
    private boolean diskMayHaveStopped;

    Stores(Simulation simulation, Trace trace) {
        this.simulation = simulation;
        this.trace = trace;
        this.disk = new SimulatedDisk(simulation);
        this.metadata = new MemoryMetadataStore(simulation);
        this.bucket = new MemoryObjectStore(simulation);
    }

    /** What is left if the machine is lost now: the bucket, with an empty disk and no metadata. */
    Stores afterDisaster() {
        Stores left = new Stores(simulation, new Trace(simulation));
        bucket.keys().forEach(key -> left.bucket.alter(key, bucket.peek(key)));
        return left;
    }

    Milestones milestones() {
        return trace.milestones();
    }

    public SimulatedDisk disk() {
        return disk;
    }

    public void spoilMetadata() {
        trace.log("metadata", "goes bad");
        healthyFromMs = Long.MAX_VALUE;
        metadata.faults().atRandom(anyShare(), Fault.values());
    }

    public void spoilBucket() {
        trace.log("bucket", "goes bad");
        bucket.faults().atRandom(anyShare(), Fault.FAIL_BEFORE, Fault.LOSE_REPLY, Fault.HANG);
    }

    public void spoilDisk() {
        healthyFromMs = Long.MAX_VALUE;
        switch (simulation.random().nextInt(3)) {
            case 0 -> {
                trace.log("disk", "will fail a sync");
                diskMayHaveStopped = true;
                disk.faults().next(SimulatedDisk.Operation.SYNC, Fault.FAIL_BEFORE);
            }
            case 1 -> {
                trace.log("disk", "goes bad");
                diskMayHaveStopped = true;
                disk.faults().atRandom(anyShare() / 4, Fault.FAIL_BEFORE, Fault.LOSE_REPLY, Fault.HANG);
            }
            default -> {
                trace.log("disk", "is nearly full");
                disk.setCapacity(disk.usedBytes() + simulation.random().nextInt(50_000));
            }
        }
    }

    /** The calls go on once the stores are healed. */
    public void hangAnyOperation() {
        healthyFromMs = Long.MAX_VALUE;
        switch (simulation.random().nextInt(3)) {
            case 0 -> hangAny("metadata", metadata.faults(), MemoryMetadataStore.Operation.values());
            case 1 -> hangAny("bucket", bucket.faults(), MemoryObjectStore.Operation.values());
            default ->
                hangAny(
                        "disk",
                        disk.faults(),
                        SimulatedDisk.Operation.READ,
                        SimulatedDisk.Operation.WRITE,
                        SimulatedDisk.Operation.SYNC);
        }
    }

    @SafeVarargs
    private <O extends Enum<O>> void hangAny(String store, Faults<O> faults, O... operations) {
        O operation = operations[simulation.random().nextInt(operations.length)];
        trace.log(store, "hangs in", operation);
        faults.always(operation, Fault.HANG);
    }

    /** Ends all faults, and says whether the server has to be restarted, as it must be after a failed sync. */
    boolean heal() {
        trace.log("stores", "are healed");
        disk.setCapacity(DISK_BYTES);
        disk.faults().heal();
        metadata.faults().heal();
        bucket.faults().heal();
        healthyFromMs = Math.min(healthyFromMs, simulation.elapsedMs() + AFTERMATH_MS);
        boolean restart = diskMayHaveStopped;
        diskMayHaveStopped = false;
        return restart;
    }

    /** A test of whether the disk and the metadata store have worked from now until then. */
    public BooleanSupplier stayHealthy() {
        long nowMs = simulation.elapsedMs();
        return () -> healthyFromMs <= nowMs;
    }

    /** Something of a topic that is still stored. */
    public Optional<String> leftovers() {
        return Stream.of(
                        metadata.keys().stream().filter(key -> key.startsWith("topics/")),
                        bucket.keys().stream(),
                        bucket.unfinishedKeys().stream())
                .flatMap(keys -> keys)
                .findFirst()
                .map(key -> key + " is left behind");
    }

    private double anyShare() {
        return new double[] {0.02, 0.1, 0.4}[simulation.random().nextInt(3)];
    }
}
