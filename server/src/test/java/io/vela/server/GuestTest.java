package io.vela.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuestTest {
    @Test
    void aBrokenInvariantStopsTheServerAndNotTheJvm(@TempDir Path folder) throws Exception {
        Guest guest = new Guest(Map.of(), folder);
        Error cause = new AssertionError("planted");

        guest.onBrokenInvariant("a task ended half-way", cause);

        assertThatThrownBy(guest::close)
                .hasMessage("Vela has stopped, because a task ended half-way")
                .hasCause(cause);
        URI url = URI.create(guest.serviceUrl());
        assertThatThrownBy(() -> new Socket(url.getHost(), url.getPort()).close())
                .isInstanceOf(ConnectException.class);
    }
}
