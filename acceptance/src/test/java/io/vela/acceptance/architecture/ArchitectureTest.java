package io.vela.acceptance.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.vela.platform.SystemPlatform;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that keep the modules apart, and keep the core fit to run under the simulator. */
class ArchitectureTest {
    private static final JavaClasses VELA = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/vela/testkit/"))
            .importPackages("io.vela");

    /** Each module, and the only ones that it may use. */
    private static final Map<String, String> ARROWS = Map.ofEntries(
            Map.entry("platform", ""),
            Map.entry("settings", ""),
            Map.entry("storage", "platform settings"),
            Map.entry("local", "platform settings storage"),
            Map.entry("sqlite", "platform settings storage"),
            Map.entry("filesystem", "platform settings storage"),
            Map.entry("s3", "platform settings storage"),
            Map.entry("gcs", "platform settings storage"),
            Map.entry("azure", "platform settings storage"),
            Map.entry("zookeeper", "platform settings storage"),
            Map.entry("etcd", "platform settings storage"),
            Map.entry("bookkeeper", "platform settings storage"),
            Map.entry("log", "platform settings storage"),
            Map.entry("broker", "platform settings storage log"),
            Map.entry("metrics", "platform settings storage log broker functions runner"),
            Map.entry("runner", ""),
            Map.entry("kafka", ""),
            Map.entry("functions", "platform settings storage log broker runner"),
            Map.entry("sql", "platform settings storage log broker"),
            Map.entry("iceberg", "platform settings storage log broker sql"),
            Map.entry("console", ""),
            Map.entry("http", "platform settings storage log broker metrics functions runner sql console"),
            Map.entry(
                    "server",
                    "platform settings storage log broker metrics functions runner sql iceberg http local sqlite"),
            Map.entry("cli", "platform settings storage log broker functions runner http server"),
            Map.entry("proxy", "platform settings storage broker metrics http server"),
            Map.entry(
                    "cluster",
                    "platform settings storage broker metrics functions server cli proxy bookkeeper zookeeper"));

    private static final String[] SIMULATED = {"io.vela.log..", "io.vela.broker..", "io.vela.local.."};
    private static final String NETTY_ADAPTER = "io.vela.broker.netty..";

    /** Members, as {@code owner.name}, that read the clock, draw on chance, start threads or block. */
    private static final Pattern UNREPEATABLE = Pattern.compile("""
              java.lang.System.(currentTimeMillis|nanoTime|identityHashCode)
            | java.time.(\\w+.now|Clock.\\w+) | java.util.Date.<init>
            | java.lang.Math.random | java.util.UUID.randomUUID
            | java.(util|util.concurrent|security).\\w*Random.(<init>|current)
            | java.lang.Thread.(<init>|start|sleep|join) | java.lang.Object.wait | java.util.Timer.<init>
            | java.util.concurrent.(Executors|ForkJoinPool|\\w*ThreadPoolExecutor|locks.LockSupport|locks.Condition).+
            | java.util.concurrent.(CountDownLatch.await|Semaphore.acquire|\\w*BlockingQueue.(take|put))
            | java.util.concurrent.CompletableFuture.(get|orTimeout|completeOnTimeout|delayedExecutor)
            | java.util.+\\.(parallelStream|parallel)
            """, Pattern.COMMENTS);

    private static final Pattern MUTABLE_TYPE =
            Pattern.compile("java.util.concurrent.atomic.(Atomic(Integer|Long|Boolean|Reference)(Array)?|\\w+Adder)"
                    + "|java.util.(concurrent.)?(Hash|Tree|Linked|Concurrent|Array|CopyOnWrite|Weak|Identity)\\w+");

    @Test
    void everyClassBelongsToAKnownModule() {
        classes()
                .should()
                .resideInAnyPackage(packagesOf(ARROWS.keySet().stream()))
                .check(VELA);
    }

    @Test
    void arrowsPointOneWay() {
        ARROWS.forEach((module, allowed) -> noClasses()
                .that()
                .resideInAnyPackage(packagesOf(Stream.of(module)))
                .should()
                .dependOnClassesThat(resideInAPackage("io.vela..")
                        .and(resideOutsideOfPackages(
                                packagesOf(Pattern.compile(" ").splitAsStream(module + " " + allowed)))))
                .check(VELA));
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.vela.(**)").should().beFreeOfCycles().check(VELA);
    }

    @Test
    void packagesAreNamedForTheDomain() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..utils..", "..impl..", "..common..")
                .check(VELA);
    }

    @Test
    void thereIsNoStaticMutableState() {
        fields().that()
                .areStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .beFinal()
                .check(VELA);
        noFields()
                .that()
                .areStatic()
                .should()
                .haveRawType(describe(
                        "a mutable type",
                        (JavaClass type) -> MUTABLE_TYPE.matcher(type.getName()).matches()))
                .check(VELA);
    }

    @Test
    void theCoreTakesTimeChanceAndThreadsFromThePlatform() {
        noClasses()
                .that()
                .resideInAnyPackage(SIMULATED)
                .and()
                .resideOutsideOfPackage(NETTY_ADAPTER)
                .should()
                .accessTargetWhere(describe("it bypasses the Platform", ArchitectureTest::isUnrepeatable))
                .check(VELA);
    }

    @Test
    void theRuleAboutThePlatformSeesWhatTheRealPlatformDoes() {
        assertThat(VELA.get(SystemPlatform.class).getAccessesFromSelf())
                .filteredOn(ArchitectureTest::isUnrepeatable)
                .map(JavaAccess::getName)
                .contains("currentTimeMillis", "nanoTime", "sleep", "get");
    }

    private static boolean isUnrepeatable(JavaAccess<?> access) {
        return UNREPEATABLE
                .matcher(access.getTargetOwner().getName() + "." + access.getName())
                .matches();
    }

    private static String[] packagesOf(Stream<String> modules) {
        return modules.map(module -> "io.vela." + module + "..").toArray(String[]::new);
    }
}
