package io.vela.broker.netty;

import io.vela.settings.Setting;
import io.vela.settings.SettingGroup;
import io.vela.settings.SettingType;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The limits on what a client can hold before anything is known about it. */
public final class ConnectionSettings {
    public static final SettingGroup GROUP = new SettingGroup("Connections");

    static final Setting<Integer> CONNECTIONS = GROUP.add(
            "brokerMaxConnections",
            SettingType.integer(-1, Integer.MAX_VALUE),
            "0",
            "The most connections on the binary ports. 0 is no limit.");
    static final Setting<Integer> CONNECTIONS_PER_ADDRESS = GROUP.add(
            "brokerMaxConnectionsPerIp",
            SettingType.integer(-1, Integer.MAX_VALUE),
            "0",
            "The most of them from one address. 0 is no limit.");
    public static final Setting<Integer> HTTP_CONNECTIONS = GROUP.add(
            "maxHttpServerConnections",
            SettingType.integer(-1, Integer.MAX_VALUE),
            "2048",
            "The most connections on the HTTP ports. 0 is no limit.");
    public static final Setting<List<String>> WEB_NAMES = GROUP.add(
            "webServiceHostNames",
            SettingType.LIST,
            "",
            "The host names, beside the advertised one, under which browsers may use the API over plain HTTP.");
    public static final Setting<Long> HTTP_BODY_BYTES = GROUP.add(
            "httpMaxRequestSize",
            SettingType.bytes(1, -1, Long.MAX_VALUE),
            "-1",
            "The largest body of a request. 0 and -1 stand for 1M, and anything above 32M for 32M.");
    public static final Setting<Long> HANDSHAKE_TIME = GROUP.add(
            "handshakeTimeoutSeconds",
            SettingType.millis(TimeUnit.SECONDS, 1),
            "30",
            "How long a new connection has to finish TLS and to authenticate.");

    private ConnectionSettings() {}
}
