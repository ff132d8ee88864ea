package io.vela.broker.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Racks;
import io.vela.platform.SystemPlatform;
import io.vela.settings.Settings;
import io.vela.storage.ledger.BookiePlace;
import io.vela.storage.ledger.Bookies;
import io.vela.testkit.MemoryMetadataStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BookieAdminTest implements Bookies {
    private List<BookiePlace> shared = List.of();

    @Test
    void aClusterThatNeverSetARackLeavesThoseOfAnotherOnTheSameBookies() throws IOException {
        BookieAdmin first = newCluster();
        first.set(new Racks.Place("bookie", "group", "/rack", ""));
        List<BookiePlace> set = shared;

        newCluster().publish();
        assertThat(shared).hasSize(1);

        first.remove("bookie");
        // As after a crash between the two writes.
        shared = set;
        first.publish();
        assertThat(shared).isEmpty();
    }

    private BookieAdmin newCluster() {
        return new BookieAdmin(
                new Catalog(new SystemPlatform(), new MemoryMetadataStore(), Settings.of(Map.of())), Optional.of(this));
    }

    @Override
    public List<String> all() {
        return List.of("bookie");
    }

    @Override
    public void place(List<BookiePlace> places) {
        shared = places;
    }

    @Override
    public State stateOf(String bookie) {
        return State.WRITABLE;
    }
}
