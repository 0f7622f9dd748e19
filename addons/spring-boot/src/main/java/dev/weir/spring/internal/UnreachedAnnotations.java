package dev.weir.spring.internal;

import static dev.weir.internal.support.ThrottledLog.LOG;
import static java.util.Objects.requireNonNull;

import dev.weir.cdi.RateLimited;
import dev.weir.method.internal.LostAnnotations;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.context.annotation.Import;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.stereotype.Component;
import org.springframework.util.ClassUtils;

/** Finds the annotations that no proxy stands before: on a class that is no bean, and on a method that its own class calls. */
final class UnreachedAnnotations {
    private UnreachedAnnotations() {}

    /** Looks through the application's own packages. */
    static List<String> outsideBeans(ApplicationContext context, Set<Class<?>> beans) {
        Set<String> madeElsewhere = new HashSet<>();
        ClassPathScanningCandidateComponentProvider scanner =
                new ClassPathScanningCandidateComponentProvider(false, context.getEnvironment()) {
                    @Override
                    protected boolean isCandidateComponent(MetadataReader reader) {
                        AnnotationMetadata type = reader.getAnnotationMetadata();
                        type.getAnnotatedMethods(Bean.class.getName())
                                .forEach(method -> madeElsewhere.add(method.getReturnTypeName()));
                        type.getAnnotations().stream(Import.class)
                                .forEach(imports -> madeElsewhere.addAll(List.of(imports.getStringArray("value"))));
                        // A component that is no bean has been left out on purpose, by a profile, a condition or a
                        // test's slice.
                        // An interface may be a repository or a client that this context has no need of.
                        return !type.isAnnotated(Component.class.getName())
                                && type.isConcrete()
                                && Stream.of(RateLimited.class.getName(), RateLimited.List.class.getName())
                                        .anyMatch(name -> type.isAnnotated(name) || type.hasAnnotatedMethods(name));
                    }
                };
        scanner.setResourceLoader(context);
        BeanFactory factory = context.getAutowireCapableBeanFactory();
        List<String> packages =
                AutoConfigurationPackages.has(factory) ? AutoConfigurationPackages.get(factory) : List.of();
        List<Class<?>> annotated = packages.stream()
                .flatMap(name -> scanner.findCandidateComponents(name).stream())
                .<Class<?>>map(found ->
                        ClassUtils.resolveClassName(requireNonNull(found.getBeanClassName()), context.getClassLoader()))
                .toList();
        return annotated.stream()
                .filter(type -> beans.stream().noneMatch(type::isAssignableFrom))
                // So has a class that some @Bean method or @Import can make.
                .filter(type -> Stream.concat(Stream.of(type), LostAnnotations.supertypes(type))
                        .map(Class::getName)
                        .noneMatch(madeElsewhere::contains))
                .map(type -> "@RateLimited on " + type.getName()
                        + " limits nothing, because no Spring bean is of that class. Make it one.")
                .toList();
    }

    static Set<String> calledFromWithin(Class<?> bean) {
        Map<String, Method> annotated = new HashMap<>();
        Stream.of(bean.getDeclaredMethods())
                .filter(method -> method.getAnnotationsByType(RateLimited.class).length > 0)
                .forEach(method -> annotated.put(method.getName() + Type.getMethodDescriptor(method), method));
        Set<String> warnings = new TreeSet<>();
        ClassVisitor calls = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String from, String shape, @Nullable String generic, String @Nullable [] thrown) {
                return new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
                    @Override
                    public void visitMethodInsn(
                            int opcode, String owner, String name, String descriptor, boolean ofInterface) {
                        // A bridge, an overload or Kotlin's send$default only passes its call on.
                        if (owner.equals(Type.getInternalName(bean))
                                && annotated.containsKey(name + descriptor)
                                && !name.equals(from)
                                && !from.startsWith(name + "$")) {
                            warnings.add(
                                    "@RateLimited on " + bean.getName() + "." + name + " does not limit the call from "
                                            + from
                                            + " if that is on the same object, because it passes no proxy. Move the method to another bean.");
                        }
                    }
                };
            }
        };
        // A bean that holds itself has taken the usual way round this.
        if (!annotated.isEmpty()
                && !bean.isInterface()
                && Stream.of(bean.getDeclaredFields()).noneMatch(field -> field.getType() == bean)) {
            try (InputStream code = bean.getResourceAsStream(ClassUtils.getClassFileName(bean))) {
                new ClassReader(code).accept(calls, ClassReader.SKIP_DEBUG);
            } catch (IOException | IllegalArgumentException e) {
                LOG.log(Level.DEBUG, "The code of " + bean.getName() + " could not be read", e);
            }
        }
        return warnings;
    }
}
