import type { Found } from "../finding.ts";
import { ENVIRONMENT_FLAGS, environmentOf } from "./environments.ts";
import type { CommandRow, Invocation } from "./row.ts";

const VALUES = `${ENVIRONMENT_FLAGS} -n --namespace -f -a --app -c --config --project -P --region --kubeconfig --token --scope --cwd`;
const LOCAL_TARGET = /^(local|localstack|minikube|docker-desktop|rancher-desktop|orbstack|colima|(kind|k3d)-.*)$/;

/** Finds a deploy, unless its target is plainly on this machine. */
export function deploy(call: Invocation, byDefault?: string, flags?: string): Found[] {
  const environment = environmentOf(call, flags) ?? byDefault;
  return LOCAL_TARGET.test(environment ?? "") && call.host !== "remote" ? [] : [{ kind: "deploy", environment }];
}

/** `flags` name the environment for this tool, besides the usual ones. */
function deploys(command: string, { byDefault, flags = "", unless }: Record<string, string> = {}): CommandRow {
  return { command, values: `${VALUES} ${flags}`, unless, find: (call) => deploy(call, byDefault, flags) };
}

/** A cluster on this machine is local whatever its namespaces are called. */
function deploysToCluster(command: string): CommandRow {
  const find = (call: Invocation): Found[] => {
    const context =
      call.args.value("--context --kube-context") ??
      call.earlier.cluster ??
      (call.host || call.env.KUBECONFIG || call.args.has("--kubeconfig")
        ? ""
        : /^current-context: *"?([^\s"]+)/m.exec(call.read(call.machine.env.KUBECONFIG ?? "~/.kube/config"))?.[1]);
    if (LOCAL_TARGET.test(context ?? "")) return [];
    return /prod|stag/i.test(context ?? "") ? [{ kind: "deploy", environment: context }] : deploy(call);
  };
  return { command, values: VALUES, find };
}

function switchCluster({ rest, earlier }: Invocation): Found[] {
  earlier.cluster = rest[0];
  return [];
}

export const DEPLOYS: CommandRow[] = [
  deploys("vercel deploy|redeploy", { byDefault: "preview" }),
  deploys("vercel promote|rollback", { byDefault: "production" }),
  // With no subcommand, it deploys.
  {
    command: "vercel",
    values: VALUES,
    unless: "--version -v",
    find: (call) => (call.rest.every((word) => word.startsWith(".")) ? deploy(call, "preview") : []),
  },
  deploys("netlify|netlify-cli|ntl deploy", { byDefault: "preview" }),
  deploys("fly|flyctl|firebase|firebase-tools|sst|cdk|aws-cdk|sam|eb|kamal|amplify|convex|azd deploy"),
  deploys("serverless|sls deploy|remove", { byDefault: "dev", flags: "-s" }),
  deploys("wrangler deploy|publish|rollback", { flags: "-e" }),
  deploys("wrangler pages|versions deploy"),
  deploys("firebase hosting:channel:deploy", { byDefault: "preview" }),
  deploys("docker stack deploy"),
  deploys("supabase functions deploy"),
  deploys("railway up|redeploy", { flags: "-e" }),
  deploys("heroku container:release|pipelines:promote|rollback|releases:rollback"),
  deploys("cap * deploy|deploy:rollback"),
  deploys("gcloud app|run|functions deploy"),
  deploys("aws cloudformation deploy|create-stack|update-stack|delete-stack"),
  deploys("aws lambda|ecs|deploy update-function-code|update-service|create-deployment"),
  deploys("az webapp|containerapp|functionapp deploy|up"),
  deploys("terraform|tofu|terragrunt apply|destroy"),
  deploys("cdk|aws-cdk destroy"),
  deploys("pulumi up|update|destroy", { flags: "-s" }),
  deploys("ansible-playbook", { unless: "--check -C --syntax-check --list-tasks --list-hosts --version" }),
  deploys("argocd app sync|rollback"),
  { command: "kubectl config use-context", find: switchCluster },
  { command: "kubectx", find: switchCluster },
  deploysToCluster("kubectl apply|replace|patch|scale"),
  deploysToCluster("kubectl set image"),
  deploysToCluster("kubectl rollout restart|undo"),
  deploysToCluster("helm install|upgrade|rollback|uninstall"),
  deploysToCluster("helmfile|skaffold apply|sync|deploy|run"),
];
