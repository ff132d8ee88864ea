package io.vela.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class PageTurnsTest {
    @Test
    void aThirdPageIsRefusedAndFailedOnesGiveTheirTurnsBack() throws IOException {
        PageTurns turns = new PageTurns(0);
        assertThatThrownBy(() -> turns.take(() -> turns.take(() -> turns.take(() -> "third"))))
                .hasMessageContaining("2 pages of messages at once");
        String second = turns.take(() -> turns.take(() -> "second"));
        assertThat(second).isEqualTo("second");
    }
}
