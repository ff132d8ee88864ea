package io.vela.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrowserOriginTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # Origin,                 Sec-Fetch-Site, Host,          browser, TLS,   foreign
            ,                         ,            any.example:8080,   false, false, false
            ,                         none,        127.0.0.1:8080,     true,  false, false
            ,                         ,            VELA.example,       true,  false, false
            http://127.0.0.1:8080,    ,            127.0.0.1:8080,     true,  false, false
            http://localhost:9000,    ,            localhost:9000,     true,  false, false
            http://[::1]:8080,        ,            [::1]:8080,         true,  false, false
            http://vela.example:8080, ,            vela.example:8080,  true,  false, false
            https://front.example,    same-origin, front.example,      true,  false, false
            https://other.example,    same-origin, other.example,      true,  true,  false
            ,                         cross-site,  127.0.0.1:8080,     true,  false, true
            ,                         same-site,   127.0.0.1:8080,     true,  false, true
            null,                     ,            127.0.0.1:8080,     true,  false, true
            http://other.example,     ,            127.0.0.1:8080,     true,  false, true
            https://other.example,    ,            vela.example:8443,  true,  true,  true
            http://localhost:3000,    ,            localhost:8080,     true,  false, true
            http://other.example:8080, ,           other.example:8080, true,  false, true
            ,                         ,            other.example:8080, true,  false, true
            ,                         ,            1.2.3.4.example,    true,  false, true
            http://127.0.0.1:8080,    ,            ,                   true,  false, true
            """)
    void trustsOnlyThisServersOwnPages(
            String origin, String fetchSite, String host, boolean browser, boolean tls, boolean foreign) {
        assertThat(new BrowserOrigin(origin, fetchSite, host, browser, tls)
                        .isForeignTo(List.of("http://vela.example:8080"), List.of("front.example")))
                .isEqualTo(foreign);
    }
}
