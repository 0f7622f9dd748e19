package dev.weir.caller.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Fixtures;
import dev.weir.Logged;
import dev.weir.internal.key.IpAddress;
import dev.weir.internal.key.Network;
import dev.weir.internal.support.Warnings;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientAddressesTest {
    private static String client(String peer, String trusted, String header, String lines) {
        ClientAddresses addresses = new ClientAddresses(Network.parseAll(trusted), header, 64, new Warnings());
        return String.valueOf(
                addresses.of(new FakeRequest(Map.of("ip", peer, "header:" + header.toLowerCase(Locale.ROOT), lines))));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '`',
            value = {
                "198.51.100.4 # private # 192.0.2.1 # 198.51.100.4",
                "172.16.0.9 # private # 192.0.2.1, 192.0.2.2 , 10.1.1.1 # 192.0.2.2",
                "172.16.0.9 # 172.16.0.8/31 # 192.0.2.1||192.0.2.2:8443||172.16.0.8 # 192.0.2.2",
                "172.16.0.9 # private # 10.9.9.9, 10.8.8.8 # 10.9.9.9",
                "172.16.0.9 # private # 192.0.2.1, proxy.example, 10.1.1.1 # 10.1.1.1",
                "172.16.0.9 # private # 192.0.2.256 # 172.16.0.9",
                "172.16.0.9 # private # 192.0.2.1,, # 192.0.2.1",
                "172.16.0.9 # ::ffff:ac10:0/120 # ::FFFF:192.0.2.7 # 192.0.2.7",
                "0:0:0:0:0:0:0:1 # 127.0.0.0/8 # 192.0.2.1 # ::1",
                "fe80::7%eth0 # fe80::/10 # [2001:DB8:0:0:1::A]:99 # 2001:db8::1:0:0:a"
            })
    void forwardedForIsReadFromTheRightPastTrustedHops(String peer, String trusted, String lines, String client) {
        assertThat(client(peer, trusted, "X-Forwarded-For", lines)).isEqualTo(client);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '`',
            value = {
                "proto=https; FOR=\"[2001:db8::9]:4711\" ;by=10.0.0.2 # 2001:db8::9",
                "for=192.0.2.1||for=192.0.2.2, for=\"10.0.0.3:_port\" # 192.0.2.2",
                "for=\"192.0.2.1, for=192.0.2.2 # 192.0.2.2",
                "for=192.0.2.2;host=\"a\\\",for=192.0.2.1;for=192.0.2.3\" # 192.0.2.2",
                "for=192.0.2.1, for=unknown # 10.0.0.1",
                "for=192.0.2.1, proto=http # 10.0.0.1"
            })
    void forwardedIsReadWithItsQuotes(String lines, String client) {
        assertThat(client("10.0.0.1", "private", "Forwarded", lines)).isEqualTo(client);
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1:1111, 64, 192.0.2.1", "::ffff:c000:201, 64, 192.0.2.1", "[::ffff:192.0.2.1]:9, 8, 192.0.2.1",
                "2001:db8:1:2:3:4:5:6, 64, 2001:db8:1:2::/64",
        "2001:db8:1:2ff::1, 56, 2001:db8:1:200::/56", "2001:0DB8::0001%3, 128, 2001:db8::1", "::, 128, ::",
                "1:0:2:3:4:5:6::, 128, 1:0:2:3:4:5:6:0"
    })
    void eachAddressHasOneKey(String typed, int prefix, String key) {
        assertThat(IpAddress.parse(typed).asKey(prefix)).isEqualTo(key);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost",
                "1.2.3",
                "1.2.3.4.5",
                "1..2.3",
                "1::2::3",
                ":::",
                "1:2:3:4:5:6:7",
                "1:2:3:4:5:6:7:8:9",
                "1:2:3:4::5:6:7:8",
                "12345::",
                "1.2.3.4::",
                "::1:",
                "[::1",
                "１.2.3.4"
            })
    void otherTextIsNoAddress(String text) {
        assertThat(IpAddress.parse(text)).isNull();
    }

    @Test
    void addressesReadBackAsTheJdkWritesThem() throws IOException {
        Random random = new Random(3);
        for (int i = 0; i < 5000; i++) {
            ByteBuffer bytes = ByteBuffer.allocate(16);
            IntStream.range(0, 8)
                    .forEach(group -> bytes.putShort((short) (random.nextBoolean() ? 0 : random.nextInt())));
            IpAddress address = new IpAddress(bytes.getLong(0), bytes.getLong(8));
            assertThat(IpAddress.parse(InetAddress.getByAddress(bytes.array()).getHostAddress()))
                    .isEqualTo(address);
            assertThat(IpAddress.parse(address.toString())).isEqualTo(address);
        }
    }

    @Test
    void nothingThatAClientWritesHidesTheHopThatOurProxyAdds() {
        Random random = new Random(4);
        for (int i = 0; i < 20_000; i++) {
            String forged = Fixtures.soup(
                    random, "for=", "\"", "\\", ",", ";", "[", "]", ":", "::", "%", "10.0.0.9", "1", ".", " ", "||");
            assertThat(client("10.0.0.1", "private", "Forwarded", forged + ", for=192.0.2.1"))
                    .as(forged)
                    .isEqualTo("192.0.2.1");
            assertThat(client("10.0.0.1", "private", "X-Forwarded-For", forged + ", 192.0.2.1"))
                    .as(forged)
                    .isEqualTo("192.0.2.1");
            assertThat(IpAddress.parse(client("10.0.0.1", "private", i % 2 == 0 ? "Forwarded" : "X-Real-IP", forged)))
                    .as(forged)
                    .isNotNull();
        }
    }

    @Test
    void aHeaderOfMegabytesIsWalkedOnce() {
        assertThat(client("10.0.0.1", "private", "Forwarded", "for=192.0.2.1" + ",for=10.0.0.2;a;b".repeat(300_000)))
                .isEqualTo("192.0.2.1");
    }

    @Test
    void anUntrustedProxyIsWarnedOfOnce() {
        ClientAddresses addresses = new ClientAddresses(List.of(), "X-Forwarded-For", 64, new Warnings());
        try (Logged log = new Logged()) {
            IntStream.range(0, 3)
                    .forEach(i ->
                            addresses.of(new FakeRequest(Map.of("ip", "10.0.0.1", "header:x-forwarded-for", "a\nb"))));
            assertThat(log.lines)
                    .singleElement()
                    .asString()
                    .contains("ratelimit.trusted-proxies=10.0.0.1")
                    .doesNotContain("\n");
        }
    }
}
