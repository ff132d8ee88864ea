package io.vela.bookkeeper;

import io.vela.storage.ledger.BookiePlace;
import io.vela.storage.ledger.Bookies;
import io.vela.storage.ledger.LedgerPlacement;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.bookkeeper.discover.RegistrationClient;
import org.apache.bookkeeper.net.BookieId;
import org.apache.bookkeeper.util.BookKeeperConstants;
import org.apache.zookeeper.KeeperException;

/** Which bookies there are, which of them run, and where they stand. */
final class BookieDirectory implements Bookies {
    private final ZooKeeperLink link;
    private final LivePlaces places;
    private volatile Set<BookieId> writable = Set.of();
    private volatile Set<BookieId> readOnly = Set.of();

    BookieDirectory(ZooKeeperLink link, LivePlaces places) {
        this.link = link;
        this.places = places;
    }

    /** BookKeeper's client watches these already, so the listeners are soon told what it knows. */
    void follow(RegistrationClient registrations) {
        registrations.watchWritableBookies(bookies -> writable = Set.copyOf(bookies.getValue()));
        registrations.watchReadOnlyBookies(bookies -> readOnly = Set.copyOf(bookies.getValue()));
    }

    @Override
    public List<String> all() throws IOException {
        String cookies = link.address().root() + "/" + BookKeeperConstants.COOKIE_NODE;
        return link.call("list the bookies", client -> {
            try {
                return client.getChildren(cookies, false).stream().sorted().toList();
            } catch (KeeperException.NoNodeException noneYet) {
                return List.of();
            }
        });
    }

    @Override
    public State stateOf(String bookie) {
        BookieId id = BookieId.parse(bookie);
        return writable.contains(id) ? State.WRITABLE : readOnly.contains(id) ? State.READ_ONLY : State.DOWN;
    }

    @Override
    public void place(List<BookiePlace> all) throws IOException {
        places.replace(Places.of(all));
    }

    /** A bookie whose disks are full turns read-only. Bookies that are down say nothing about space. */
    boolean haveRoomFor(int ensemble) {
        int taking = writable.size();
        return taking >= ensemble || taking + readOnly.size() < ensemble;
    }

    IOException tooFewFor(LedgerPlacement placement) {
        String groups = placement.primaryGroups().isEmpty()
                ? ""
                : " in the groups " + placement.primaryGroups()
                        + (placement.secondaryGroups().isEmpty() ? "" : " or " + placement.secondaryGroups());
        String cure = writable.size() < placement.ensemble()
                ? "Start more bookies, or lower the ensemble size"
                : "Check their groups, and their racks if a number of racks is enforced";
        return new IOException(
                "Too few bookies: a ledger needs " + placement.ensemble() + groups + ", and the cluster has "
                        + writable.size() + " writable and " + readOnly.size() + " read-only. " + cure);
    }
}
