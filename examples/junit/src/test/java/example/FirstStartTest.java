package example;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.vela.embedded.EmbeddedVela;
import org.junit.jupiter.api.Test;

class FirstStartTest {
    /** The times are printed and not asserted, since they depend on the machine. */
    @Test
    void twoServersRunSideBySide() {
        try (EmbeddedVela first = timedStart("first");
                EmbeddedVela second = timedStart("second")) {
            assertNotEquals(first.serviceUrl(), second.serviceUrl());
            assertNotEquals(first.adminUrl(), second.adminUrl());
        }
    }

    private static EmbeddedVela timedStart(String which) {
        long startNs = System.nanoTime();
        EmbeddedVela vela = EmbeddedVela.start();
        System.out.printf("The %s server was ready in %d ms%n", which, (System.nanoTime() - startNs) / 1_000_000);
        return vela;
    }
}
