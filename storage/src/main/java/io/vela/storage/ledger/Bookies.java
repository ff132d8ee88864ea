package io.vela.storage.ledger;

import java.io.IOException;
import java.util.List;

/** The machines that a replicated ledger store keeps its copies on. The methods block, and are thread-safe. */
public interface Bookies {
    enum State {
        WRITABLE,
        READ_ONLY,
        DOWN
    }

    /** As last heard. It does not block. */
    State stateOf(String bookie);

    /** The ids of all that have joined the cluster, whether or not they run. */
    List<String> all() throws IOException;

    /** Replaces what is known of their racks and groups, for everyone who places or repairs copies. */
    void place(List<BookiePlace> places) throws IOException;
}
