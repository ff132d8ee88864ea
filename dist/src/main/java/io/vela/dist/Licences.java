package io.vela.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vela.dist.Repository.Licence;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The archive's {@code licenses} folder: a list of other people's jars, and the legal texts that those carry. */
final class Licences {
    /** What Vela may ship, as POMs word it. Of the licences that a jar offers, the first here is taken. */
    private static final List<Known> KNOWN = List.of(
            new Known("Apache-2.0", "(The )?Apache( Software)?( License)?[ ,-]*(Version |v)?2(\\.0)?"),
            new Known("MIT", "(The )?MIT( License)?( \\(MIT\\))?"),
            new Known("MIT-0", "MIT-0"),
            new Known("Bouncy Castle Licence", "Bouncy Castle Licence"),
            new Known("BSD-2-Clause", "BSD[ -]2-Clause( License)?"),
            new Known("BSD-3-Clause", "BSD[ -]3-Clause( License)?|BSD New license|Go License"),
            new Known("BSD", "(The )?BSD( License)?"),
            new Known("EDL-1.0", "Eclipse Distribution License - v 1\\.0"),
            new Known("EPL-2.0", "EPL[ -]2\\.0"),
            new Known("CDDL-1.1", "CDDL \\+ GPLv2 with classpath exception"));

    /** Artifacts whose POM names no licence. */
    private static final Map<String, Licence> UNDECLARED = Map.of(
            "org.apache.datasketches:datasketches-memory",
            new Licence("Apache-2.0", "https://www.apache.org/licenses/LICENSE-2.0"));

    private static final Pattern LEGAL_TEXT = Pattern.compile(
            "(?i)(?!.*\\.(java|js|xml)$)(.*/)?[^/]*(licen[cs]e|notice|copying)[^/]*|.*licen[cs]es?[^/]*/[^/]+\\.(txt|md)");
    private static final String HEADING = """
            # Third-party libraries

            The folder that is named for a jar holds the licence and notice files that the jar carries.
            `../LICENSE` is the text of Apache-2.0. Where a library offers several licences, the one that Vela takes is listed.
            A jar marked "trimmed" lacks its native libraries for other systems, and is otherwise as published.
            Each library's sources are published for Maven under the same coordinates.

            | Jar | Coordinates | Licence |
            |---|---|---|
            """;

    private final Repository repository;
    private final StringBuilder list = new StringBuilder(HEADING);
    private final Map<String, byte[]> texts = new TreeMap<>();
    private final List<String> unknown = new ArrayList<>();

    private record Known(String id, String wording) {}

    Licences(Repository repository) {
        this.repository = repository;
    }

    void add(String name, Path jar, boolean trimmed) throws IOException {
        String artifact = repository.groupOf(jar) + ":" + repository.artifactOf(jar);
        List<Licence> offered = repository.licencesOf(jar);
        if (offered.isEmpty() && UNDECLARED.containsKey(artifact)) {
            offered = List.of(UNDECLARED.get(artifact));
        }
        keepTexts(name, jar);
        for (Known known : KNOWN) {
            for (Licence licence : offered) {
                if (licence.name().matches("(?i)" + known.wording())) {
                    list.append("| %s%s | %s:%s | %s %s |\n"
                            .formatted(
                                    name,
                                    trimmed ? " (trimmed)" : "",
                                    artifact,
                                    repository.versionOf(jar),
                                    known.id(),
                                    licence.url()));
                    return;
                }
            }
        }
        unknown.add(artifact + " " + offered.stream().map(Licence::name).toList());
    }

    void writeTo(Tarball tarball) throws IOException {
        if (!unknown.isEmpty()) {
            throw new IOException("These libraries have no licence that Vela is known to be allowed to ship: " + unknown
                    + ". Read their terms, and then either drop them or add to " + Licences.class.getName());
        }
        tarball.add("licenses/README.md", list.toString().getBytes(UTF_8));
        for (Map.Entry<String, byte[]> text : texts.entrySet()) {
            tarball.add("licenses/" + text.getKey(), text.getValue());
        }
    }

    private void keepTexts(String name, Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String path = entry.getName();
                if (!path.endsWith(".class") && LEGAL_TEXT.matcher(path).matches()) {
                    try (InputStream text = zip.getInputStream(entry)) {
                        // One flat name, which cannot lead out of the folder.
                        String file = path.replaceFirst("^META-INF/", "").replace('/', '-');
                        texts.put(name.replaceFirst("\\.jar$", "/") + file, text.readAllBytes());
                    }
                }
            }
        }
    }
}
