package org.kubeflow.profiles.bench;

import static org.kubeflow.profiles.harness.Kind.PROFILE;

import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;

/** The writes that a Profile needs, with no watch, read, comparison or review: what no operator can beat. */
record PlainClient(Api api) {
    private static final String QUOTA = "{'hard':{'cpu':'4','memory':'8Gi'}}";
    private static final String POLICY = """
            {'rules':[
            {'from':[{'source':{'principals':['cluster.local/ns/istio-system/sa/istio-ingressgateway-service-account',
              'cluster.local/ns/kubeflow/sa/ml-pipeline-ui']}}],
             'when':[{'key':'request.headers[kubeflow-userid]','values':['%s']}]},
            {'when':[{'key':'source.namespace','values':['%s']}]},
            {'to':[{'operation':{'paths':['/healthz','/metrics','/wait-for-drain']}}]},
            {'from':[{'source':{'principals':['cluster.local/ns/kubeflow/sa/notebook-controller-service-account']}}],
             'to':[{'operation':{'methods':['GET'],'paths':['*/api/kernels']}}]}]}""";
    private static final String STATUS = """
            {'status':{'observedGeneration':1,'namespace':'%s','conditions':[{'type':'Ready','status':'True',
            'reason':'Provisioned','message':'','observedGeneration':1,'lastTransitionTime':'2026-01-01T00:00:00Z'}]}}""";

    private static final String EVENT = """
            ,'type':'Normal','reason':'Provisioned','message':'Namespace %1$s is ready','count':1,
            'firstTimestamp':'2026-01-01T00:00:00Z','lastTimestamp':'2026-01-01T00:00:00Z',
            'reportingComponent':'profile-operator','source':{'component':'profile-operator'},
            'involvedObject':{'apiVersion':'kubeflow.org/v1','kind':'Profile','name':'%1$s','uid':'%2$s'}""";

    String createProfile(String name) {
        return create(PROFILE, "", name, "", ",'spec':{'owner':" + owner(name) + ",'resourceQuotaSpec':" + QUOTA + "}");
    }

    /** A new Profile's finalizer, its eight objects, its status and its Event. */
    void provision(String name, String profile) {
        String uid = Json.parse(profile).at("/metadata/uid").asText();
        patch(PROFILE.path(name), "{'metadata':{'finalizers':['profile-finalizer']}}");
        createObjects(name, """
                ,'ownerReferences':[{'apiVersion':'kubeflow.org/v1','kind':'Profile','name':'%s','uid':'%s',
                'controller':true,'blockOwnerDeletion':true}]""".formatted(name, uid));
        patch(PROFILE.path(name) + "/status", STATUS.formatted(name));
        create(Kind.EVENT, "default", name + ".provisioned", "", EVENT.formatted(name, uid));
    }

    /** The same eight objects, belonging to no Profile. */
    void createForeignObjects(String name) {
        createObjects(name, "");
    }

    void setPodQuota(String name, int pods) {
        patch(Kind.RESOURCE_QUOTA.path(name + "/kf-resource-quota"), "{'spec':{'hard':{'pods':'" + pods + "'}}}");
    }

    private void createObjects(String name, String metadata) {
        create(Kind.NAMESPACE, "", name, "", "");
        create(Kind.RESOURCE_QUOTA, name, "kf-resource-quota", metadata, ",'spec':" + QUOTA);
        createAccount(name, "default-editor", "kubeflow-edit", metadata);
        createAccount(name, "default-viewer", "kubeflow-view", metadata);
        create(Kind.ROLE_BINDING, name, "namespaceAdmin", metadata, binding("kubeflow-admin", owner(name)));
        String policy = POLICY.formatted(ownerName(name), name);
        create(Kind.AUTHORIZATION_POLICY, name, "ns-owner-access-istio", metadata, ",'spec':" + policy);
    }

    private void createAccount(String namespace, String name, String role, String metadata) {
        create(Kind.SERVICE_ACCOUNT, namespace, name, metadata, "");
        String subject = "{'kind':'ServiceAccount','name':'" + name + "','namespace':'" + namespace + "'}";
        create(Kind.ROLE_BINDING, namespace, name, metadata, binding(role, subject));
    }

    private String create(Kind kind, String namespace, String name, String moreMetadata, String moreFields) {
        String object = "{'apiVersion':'" + kind.apiVersion() + "','kind':'" + kind.name() + "','metadata':{'name':'"
                + name + "'" + moreMetadata + "}" + moreFields + "}";
        return api.request("POST", kind.collection(namespace), Api.JSON, json(object));
    }

    private void patch(String path, String patch) {
        api.request("PATCH", path, Api.MERGE_PATCH, json(patch));
    }

    private static String binding(String role, String subject) {
        return ",'roleRef':{'apiGroup':'rbac.authorization.k8s.io','kind':'ClusterRole','name':'" + role
                + "'},'subjects':[" + subject + "]";
    }

    private static String owner(String profile) {
        return "{'kind':'User','name':'" + ownerName(profile) + "'}";
    }

    private static String ownerName(String profile) {
        return profile + "@example.test";
    }

    /** Bodies are joined as text, which costs the shared cores least; single quotes keep that text readable. */
    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }
}
