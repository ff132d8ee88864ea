package io.vela.broker.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.vela.broker.archive.OwnerControl;
import io.vela.broker.control.MessageControl;
import io.vela.broker.control.NonPersistentSubscriptionStatistics;
import io.vela.broker.control.TopicControl;
import io.vela.broker.control.TransactionControl;
import io.vela.broker.naming.NamespaceName;
import io.vela.broker.naming.TopicName;
import io.vela.broker.ownership.BundleControl;
import io.vela.broker.refusal.Refusal;
import io.vela.broker.topic.TransactionPeer;
import io.vela.broker.topic.Waker;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.pulsar.common.policies.data.stats.SubscriptionStatsImpl;
import org.apache.pulsar.common.policies.data.stats.TopicStatsImpl;
import org.apache.pulsar.common.stats.Rate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever one broker can ask of another arrives as it was sent, and so does the answer. */
class PeerJsonTest {
    private static final String TEXT = "naïve \"text\"\\ ☃";

    private boolean optionalsArePresent;
    private long lastNumber;

    /** The first argument says where a call goes. One without any stays where it is. */
    static Stream<Method> calls() {
        return Stream.of(
                        TopicControl.class,
                        MessageControl.class,
                        BundleControl.class,
                        Waker.class,
                        OwnerControl.class,
                        TransactionControl.class,
                        TransactionPeer.class)
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(method -> method.getParameterCount() > 0);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void argumentsAndResultSurvive(Method method) throws Exception {
        for (boolean present : new boolean[] {true, false}) {
            optionalsArePresent = present;
            Type[] types = method.getGenericParameterTypes();
            Object[] arguments = samplesOf(types);
            JsonNode sent = PeerJson.parse(PeerJson.call(method.getName(), arguments, types))
                    .path("arguments");
            for (int i = 0; i < types.length; i++) {
                assertSame(PeerJson.read(sent.path(i), types[i]), arguments[i]);
            }
            Type type = method.getGenericReturnType();
            Object result = type == void.class ? null : sampleOf(type);
            assertSame(PeerJson.outcome(PeerJson.result(result, type), type), result);
        }
    }

    @Test
    void statisticsKeepTheirSubclassesAndRatesThatAreNoNumbers() throws Exception {
        TopicStatsImpl stats = (TopicStatsImpl) sampleOf(TopicStatsImpl.class);
        stats.averageMsgSize = Double.NaN;
        stats.subscriptions.put(
                "dropping", (SubscriptionStatsImpl) sampleOf(NonPersistentSubscriptionStatistics.class));
        assertSame(PeerJson.outcome(PeerJson.result(stats, TopicStatsImpl.class), TopicStatsImpl.class), stats);
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalKeepsItsKindAndReason(Refusal.Kind kind) {
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> PeerJson.outcome(PeerJson.refusal(kind.because(TEXT)), void.class))
                .withMessage(TEXT)
                .matches(refusal -> refusal.kind() == kind);
    }

    private static void assertSame(Object arrived, Object sent) {
        assertThat(Optional.ofNullable(arrived))
                .usingRecursiveComparison()
                .ignoringFieldsOfTypes(Rate.class, LongAdder.class)
                .withEqualsForType(ByteBufUtil::equals, ByteBuf.class)
                .withEqualsForType(Double::equals, Double.class)
                .isEqualTo(Optional.ofNullable(sent));
    }

    private Object[] samplesOf(Type[] types) throws ReflectiveOperationException {
        Object[] samples = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            samples[i] = sampleOf(types[i]);
        }
        return samples;
    }

    /** No field has its default, and no two numbers are alike, so that one which is lost or swapped shows. */
    private Object sampleOf(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType generic) {
            Object[] parts = samplesOf(generic.getActualTypeArguments());
            return switch (((Class<?>) generic.getRawType()).getSimpleName()) {
                case "Optional" -> Optional.of(parts[0]).filter(unused -> optionalsArePresent);
                case "List" -> List.of(parts[0]);
                case "Map", "LinkedHashMap" -> new LinkedHashMap<>(Map.of(parts[0], parts[1]));
                default -> throw new AssertionError("There is no sample of " + type);
            };
        }
        Class<?> plain = (Class<?>) type;
        return switch (plain.getSimpleName()) {
            case "boolean" -> true;
            case "int" -> (int) ++lastNumber;
            case "long", "Long" -> Long.MAX_VALUE - ++lastNumber;
            case "double" -> ++lastNumber / 7.0;
            case "int[]" -> new int[] {1, 2};
            case "byte[]" -> new byte[] {0, -1, 2};
            case "String" -> TEXT;
            case "String[]" -> new String[] {TEXT};
            case "Object" -> Map.of("ledgers", List.of(Map.of("size", Long.MAX_VALUE, "isOffloaded", true)));
            case "ByteBuf" -> Unpooled.wrappedBuffer(new byte[] {0, -1, 2});
            case "NamespaceName" -> new NamespaceName("acme", "orders");
            case "TopicName" -> TopicName.parse("non-persistent://acme/orders/naïve-partition-3");
            default -> composed(plain);
        };
    }

    private Object composed(Class<?> type) throws ReflectiveOperationException {
        if (type.isEnum()) {
            return type.getEnumConstants()[1];
        }
        if (type.isInterface()) {
            return composed(Class.forName(type.getPackageName() + ".stats." + type.getSimpleName() + "Impl"));
        }
        if (type.isRecord()) {
            Constructor<?> canonical = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            return canonical.newInstance(samplesOf(canonical.getGenericParameterTypes()));
        }
        Object filled = type.getDeclaredConstructor().newInstance();
        for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())) {
                    field.setAccessible(true);
                    field.set(filled, sampleOf(field.getGenericType()));
                }
            }
        }
        return filled;
    }
}
