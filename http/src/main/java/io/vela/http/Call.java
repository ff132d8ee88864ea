package io.vela.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vela.broker.admin.Admin;
import io.vela.broker.auth.Access;
import io.vela.broker.auth.Caller;
import io.vela.broker.auth.Need;
import io.vela.broker.catalog.Catalog;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.naming.TopicName.Domain;
import io.vela.broker.policy.BucketPolicies;
import io.vela.broker.policy.JsonValue;
import io.vela.broker.policy.PolicyValues;
import io.vela.broker.refusal.Refusal;
import io.vela.functions.admin.FunctionAdmin;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** One request, as a route's handler sees it. Whatever is malformed is refused when it is asked for. */
final class Call {
    private final Backend backend;
    private final Map<String, String> encodedParameters = new HashMap<>();
    private final Domain domain;
    private final Head head;
    private final Caller caller;
    private final byte[] body;
    private final Optional<Form> form;
    private final Optional<ReplyStream> stream;

    /**
     * What is kept of the request line and the headers.
     *
     * @param path as it was sent, since a decoded one no longer tells a plus from a space
     */
    record Head(
            boolean encrypted, String path, String rawQuery, Map<String, List<String>> query, BrowserOrigin origin) {}

    Call(
            Backend backend,
            String pathTemplate,
            Head head,
            Caller caller,
            byte[] body,
            Optional<Form> form,
            Optional<ReplyStream> stream) {
        this.stream = stream;
        this.form = form;
        this.caller = caller;
        this.backend = backend;
        this.domain = pathTemplate.contains("/non-persistent/") ? Domain.NON_PERSISTENT : Domain.PERSISTENT;
        this.head = head;
        this.body = body;
        String[] names = pathTemplate.split("/", -1);
        String[] parts = head.path.split("/", -1);
        for (int i = 0; i < names.length; i++) {
            if (names[i].startsWith(":")) {
                encodedParameters.put(names[i].substring(1), parts[i]);
            }
        }
    }

    Backend backend() {
        return backend;
    }

    Head head() {
        return head;
    }

    Catalog catalog() {
        return backend.catalog();
    }

    FunctionAdmin functions() {
        return backend.functions();
    }

    Admin admin() {
        return backend.admin();
    }

    /** Refuses a caller who lacks this access to what the path names. */
    void require(Access access) throws IOException {
        if (access != Access.PUBLIC && backend.authorizer().restricts(caller)) {
            if (access == Access.TENANT_ADMIN && encodedParameters.containsKey("namespace")) {
                requireTenant();
            }
            require(needOf(access));
        }
    }

    /** Clients compare the text of this refusal, and of the next. */
    void requireNamespace() throws IOException {
        if (catalog().namespaces().find(namespace()).isEmpty()) {
            requireTenant();
            throw Refusal.Kind.NOT_FOUND.because("Namespace does not exist");
        }
    }

    private void requireTenant() throws IOException {
        if (catalog().tenants().find(namespace().tenant()).isEmpty()) {
            throw Refusal.Kind.NOT_FOUND.because("Tenant does not exist");
        }
    }

    void require(Need need) throws IOException {
        backend.authorizer().check(caller, need);
    }

    /** Refuses a change of offload policies that is for super-users alone. */
    void requireRightToMoveBucket(PolicyValues before, PolicyValues after) {
        if (backend.authorizer().restricts(caller) && BucketPolicies.needsSuperUser(before, after)) {
            throw Refusal.Kind.FORBIDDEN.because("Only a super-user may set an offload policy's endpoint, folder,"
                    + " profile, key file or role, or a driver or bucket that comes without its own S3 key");
        }
    }

    private Need needOf(Access access) {
        if (encodedParameters.containsKey("topic")) {
            Need need = Need.on(access, topic());
            return access == Access.CONSUMER && encodedParameters.containsKey("subscription")
                    ? need.through(subscription())
                    : need;
        }
        if (encodedParameters.containsKey("namespace")) {
            return Need.on(access, namespace());
        }
        return encodedParameters.containsKey("tenant")
                ? Need.onTenant(access, parameter("tenant"))
                : Need.onServer(access);
    }

    boolean isFromForeignPage(List<String> ownNames) {
        return head.origin.isForeignTo(backend.self().reached().urls().values(), ownNames);
    }

    String parameter(String name) {
        return formDecode(requireNonNull(encodedParameters.get(name), name), 1);
    }

    /** For the parts that clients encode as a path, where a plus is a plus. */
    String plainParameter(String name) {
        return formDecode(requireNonNull(encodedParameters.get(name), name).replace("+", "%2B"), 1);
    }

    long number(String name) {
        return parseNumber(name, parameter(name));
    }

    /** It may be absent. */
    JsonValue queryNumber(String name) {
        return new JsonValue(
                "The parameter " + name,
                query(name).map(text -> parseNumber(name, text)).orElse(null));
    }

    private static long parseNumber(String name, String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException malformed) {
            throw Refusal.Kind.BAD_REQUEST.because("The parameter " + name + " must be a whole number");
        }
    }

    /** Pulsar's Java client encodes this name twice, and Pulsar decodes it twice. */
    String subscription() {
        return formDecode(requireNonNull(encodedParameters.get("subscription")), 2);
    }

    /** Bytes that are not UTF-8 are refused, where a lenient decoder would make different names the same. */
    static String formDecode(String encoded, int times) {
        try {
            String bytes = encoded;
            for (int i = 0; i < times; i++) {
                bytes = URLDecoder.decode(bytes, StandardCharsets.ISO_8859_1);
            }
            return UTF_8.newDecoder()
                    .decode(StandardCharsets.ISO_8859_1.encode(bytes))
                    .toString();
        } catch (IllegalArgumentException | CharacterCodingException malformed) {
            throw Refusal.Kind.BAD_REQUEST.because("'" + encoded + "' in the URL is not percent-encoded UTF-8"
                    + (times > 1 ? ". A subscription's name is encoded twice" : ""));
        }
    }

    NamespaceName namespace() {
        return new NamespaceName(parameter("tenant"), parameter("namespace"));
    }

    TopicName topic() {
        return new TopicName(domain, namespace(), parameter("topic"));
    }

    Optional<String> query(String name) {
        return queries(name).stream().findFirst().filter(value -> !value.isEmpty());
    }

    /** The values of a parameter that may be repeated. */
    List<String> queries(String name) {
        return head.query.getOrDefault(name, List.of());
    }

    String required(String name) {
        return query(name)
                .orElseThrow(() -> Refusal.Kind.PRECONDITION.because("The parameter " + name + " is missing"));
    }

    boolean flag(String name) {
        return flag(name, false);
    }

    boolean flag(String name, boolean ifAbsent) {
        return switch (query(name).orElse(String.valueOf(ifAbsent)).toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw Refusal.Kind.BAD_REQUEST.because("The parameter " + name + " must be true or false");
        };
    }

    /** Refuses a request that asks, by one of these parameters, for something that is not built. */
    void lacking(String... names) {
        for (String name : names) {
            if (query(name).filter(value -> !value.equalsIgnoreCase("false")).isPresent()) {
                throw Refusal.Kind.NOT_IMPLEMENTED.because("Vela does not implement the parameter " + name);
            }
        }
    }

    /** A body that is one text, which clients send bare and scripts may send as JSON. */
    String bodyText() {
        String text = new String(body, UTF_8).strip();
        return text.startsWith("\"") ? body().text() : text;
    }

    byte[] bodyBytes() {
        return body;
    }

    /** Only for a route that takes one. */
    Form form() {
        return form.orElseThrow();
    }

    /** Only for a route that streams its reply. */
    ReplyStream stream() {
        return stream.orElseThrow();
    }

    Caller caller() {
        return caller;
    }

    JsonValue body() {
        return Json.read(body);
    }
}
