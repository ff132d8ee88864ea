package io.vela.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

class VelaExtensionTest {
    private static final List<EmbeddedVela> SHARED = new ArrayList<>();
    private static final List<EmbeddedVela> OWN = new ArrayList<>();

    @AfterAll
    static void eachServerWasClosedAfterItsTests() {
        assertThat(SHARED.stream().distinct()).hasSizeLessThan(2);
        assertThat(OWN).doesNotHaveDuplicates();
        OWN.addAll(SHARED);
        assertThat(OWN).allSatisfy(vela -> assertThat(vela.dataFolder()).doesNotExist());
    }

    @Test
    void anExtensionThatIsNotRegisteredSaysSo() {
        assertThatThrownBy(new VelaExtension()::server).hasMessageContaining("@RegisterExtension");
    }

    @Nested
    @ExtendWith(VelaExtension.class)
    class OnAClass {
        @RepeatedTest(2)
        void testsShareAServer(EmbeddedVela vela) {
            assertThat(vela.dataFolder()).exists();
            SHARED.add(vela);
        }

        @Nested
        class Inside {
            @Test
            void soDoNestedOnes(EmbeddedVela vela) {
                assertThat(vela.dataFolder()).exists();
                SHARED.add(vela);
            }
        }
    }

    @Nested
    class InAnInstanceField {
        @RegisterExtension
        final VelaExtension extension = new VelaExtension();

        @RepeatedTest(2)
        void eachTestHasItsOwn(EmbeddedVela vela) {
            assertThat(extension.server()).isSameAs(vela);
            assertThat(vela.dataFolder()).exists();
            OWN.add(vela);
        }
    }
}
