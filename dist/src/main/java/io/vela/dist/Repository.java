package io.vela.dist;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

/** Maven's local repository, which has the POM of each jar that a build has used, and that POM's parents. */
final class Repository {
    private final Path folder;
    private final Map<Path, List<Licence>> licencesByPom = new HashMap<>();

    /** As a POM words it. */
    record Licence(String name, String url) {}

    Repository(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
    }

    boolean holds(Path jar) {
        return jar.normalize().startsWith(folder);
    }

    String groupOf(Path jar) {
        return partOf(jar, 3).replace(File.separatorChar, '.');
    }

    String artifactOf(Path jar) {
        return requireNonNull(Path.of(partOf(jar, 2)).getFileName()).toString();
    }

    String versionOf(Path jar) {
        return requireNonNull(Path.of(partOf(jar, 1)).getFileName()).toString();
    }

    List<Licence> licencesOf(Path jar) throws IOException {
        return licencesOf(groupOf(jar), artifactOf(jar), versionOf(jar));
    }

    private String partOf(Path jar, int dropped) {
        Path relative = folder.relativize(jar.normalize());
        return relative.subpath(0, relative.getNameCount() - dropped).toString();
    }

    private List<Licence> licencesOf(String group, String artifact, String version) throws IOException {
        Path pom =
                folder.resolve(Path.of(group.replace('.', '/'), artifact, version, artifact + "-" + version + ".pom"));
        List<Licence> licences = licencesByPom.get(pom);
        if (licences == null) {
            licences = licencesIn(read(pom));
            licencesByPom.put(pom, licences);
        }
        return licences;
    }

    private List<Licence> licencesIn(Element project) throws IOException {
        List<Licence> own = children(project, "licenses").stream()
                .flatMap(all -> children(all, "license").stream())
                .map(licence -> new Licence(text(licence, "name"), text(licence, "url")))
                .toList();
        List<Element> parents = children(project, "parent");
        if (!own.isEmpty() || parents.isEmpty()) {
            return own;
        }
        Element parent = parents.get(0);
        return licencesOf(text(parent, "groupId"), text(parent, "artifactId"), text(parent, "version"));
    }

    private static Element read(Path pom) throws IOException {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            return factory.newDocumentBuilder().parse(pom.toFile()).getDocumentElement();
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException("Cannot read " + pom, e);
        }
    }

    private static List<Element> children(Element parent, String name) {
        List<Element> found = new ArrayList<>();
        for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
            if (node instanceof Element element && element.getTagName().equals(name)) {
                found.add(element);
            }
        }
        return found;
    }

    private static String text(Element parent, String name) {
        return children(parent, name).stream()
                .map(child -> child.getTextContent().strip().replaceAll("\\s+", " "))
                .findFirst()
                .orElse("");
    }
}
