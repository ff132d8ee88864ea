package io.vela.embedded;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs an {@link EmbeddedVela} for JUnit 5 and 6, and passes it to parameters of that type.
 *
 * <p>In a static field or on a class, it has one server for all tests of the class and its nested classes. In an
 * instance field or on a method, it has a new one for each test.
 */
public final class VelaExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
    private final EmbeddedVela.Builder builder;
    private volatile @Nullable EmbeddedVela server;

    public VelaExtension() {
        this(EmbeddedVela.builder());
    }

    public VelaExtension(EmbeddedVela.Builder builder) {
        this.builder = requireNonNull(builder, "builder");
    }

    /** @throws IllegalStateException outside the tests that this is registered for */
    public EmbeddedVela server() {
        EmbeddedVela running = server;
        if (running == null) {
            throw new IllegalStateException(
                    "The server runs only during tests, and only if its field is marked @RegisterExtension");
        }
        return running;
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        serverFor(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        serverFor(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeIfStartedFor(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeIfStartedFor(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == EmbeddedVela.class;
    }

    @Override
    public EmbeddedVela resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return serverFor(context);
    }

    /** A store answers with what an enclosing class's store has, too. */
    private EmbeddedVela serverFor(ExtensionContext context) {
        EmbeddedVela running = store(context).get(this, EmbeddedVela.class);
        if (running == null) {
            running = builder.start();
            store(context).put(this, running);
            server = running;
        }
        return running;
    }

    private void closeIfStartedFor(ExtensionContext context) {
        EmbeddedVela own = store(context).remove(this, EmbeddedVela.class);
        if (own != null) {
            server = null;
            own.close();
        }
    }

    private static ExtensionContext.Store store(ExtensionContext context) {
        return context.getStore(ExtensionContext.Namespace.create(VelaExtension.class));
    }
}
