package io.vela.broker.admin;

import io.vela.broker.catalog.Catalog;
import io.vela.broker.catalog.Racks;
import io.vela.storage.ledger.BookiePlace;
import io.vela.storage.ledger.Bookies;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The bookies and their racks. The catalog keeps what operators said, and the ledger store is given a copy. */
public final class BookieAdmin {
    /** How the local store is listed. */
    private static final String LOCAL = "local";

    private final Racks racks;
    private final Catalog catalog;
    private final Optional<Bookies> bookies;

    public BookieAdmin(Catalog catalog, Optional<Bookies> bookies) {
        this.catalog = catalog;
        this.racks = catalog.racks();
        this.bookies = bookies;
    }

    public List<String> all() throws IOException {
        return bookies.isPresent() ? bookies.get().all() : List.of(LOCAL);
    }

    /** Empty on a single server. */
    public Map<String, String> states() throws IOException {
        Map<String, String> states = new TreeMap<>();
        if (bookies.isPresent()) {
            all().forEach(id -> states.put(id, bookies.get().stateOf(id).name()));
        }
        return states;
    }

    public void set(Racks.Place place) throws IOException {
        racks.set(place);
        publish();
    }

    public void remove(String bookie) throws IOException {
        racks.remove(bookie);
        publish();
    }

    /** Also for after a crash between the two writes. Other clusters may share the bookies, and have set racks where this has not. */
    public void publish() throws IOException {
        if (bookies.isPresent() && racks.wereEverSet()) {
            // In turn, or an older list could overwrite a newer one.
            catalog.newLocks("bookies")
                    .alone(
                            "the racks",
                            () -> bookies.get()
                                    .place(racks.all().stream()
                                            .map(place -> new BookiePlace(
                                                    place.bookie(), place.group(), place.rack(), place.hostname()))
                                            .toList()));
        }
    }
}
