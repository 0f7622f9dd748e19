package dev.weir.spring.internal;

import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/**
 * Found by Spring's test framework alone. It offers {@link TestLimits}, and resets the limits before each test, because
 * tests share a context and would otherwise spend each other's.
 */
public final class TestSupport implements ContextCustomizerFactory, TestExecutionListener {
    private static final String BEAN = "weirTestLimits";

    /** All are equal, so that contexts are still shared. */
    private record Customizer() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            context.getBeanFactory().registerSingleton(BEAN, new MovableLimits(context.getBeanFactory()));
        }
    }

    public TestSupport() {}

    @Override
    public ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        return new Customizer();
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (test.hasApplicationContext() && test.getApplicationContext().containsBean(BEAN)) {
            test.getApplicationContext().getBean(BEAN, MovableLimits.class).resetIfOwn();
        }
    }
}
