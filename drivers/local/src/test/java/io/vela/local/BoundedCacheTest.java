package io.vela.local;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BoundedCacheTest {
    @Test
    void whatIsRemovedMakesRoom() {
        BoundedCache<Integer, String> cache = new BoundedCache<>(6, String::length);
        cache.put(1, "one");
        cache.put(2, "two");
        cache.removeIf(key -> key == 2);
        cache.put(6, "six");

        assertThat(cache.get(1)).isEqualTo("one");
        assertThat(cache.get(2)).isNull();
        assertThat(cache.get(6)).isEqualTo("six");
    }
}
