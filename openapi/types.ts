// Generated from openapi.json by scripts/openapi.mjs. Do not edit.
import type { CallOptions, Pages } from '../sdk/src/endpoint';

export type Profile = {
  metadata: AccountMeta;
  spec: {
    email: string;
    name: string;
    type: "PROFILE_TYPE_UNSPECIFIED" | "PROFILE_TYPE_USER" | "PROFILE_TYPE_API_KEY" | "PROFILE_TYPE_SYSTEM";
  };
};

export type AccountMeta = {
  id: string;
  accountId: string;
  externalId: string;
  labels: { [key: string]: string };
  profileId: string;
  createdAt: string;
  name: string;
};

export type Status = {
  code: number;
  message: string;
  details: Array<{
    "@type": "type.googleapis.com/google.rpc.BadRequest";
    fieldViolations: Array<{
      field: string;
      description: string;
    }>;
  } | {
    "@type": "type.googleapis.com/google.rpc.ErrorInfo";
    reason: string;
    domain: string;
    metadata?: { [key: string]: string };
  } | {
    "@type": "type.googleapis.com/google.rpc.RetryInfo";
    retryDelay: string;
  }>;
};

export type Account = {
  metadata: AccountMeta;
  spec: {
    description: string;
    domain: string;
    billingEmail: string;
    workspaces: Array<Workspace>;
  };
  /** Both are empty unless the caller holds account:manage. */
  info: {
    webhookEventsHmacSecret: string;
    challengeToken: string;
  };
};

export type Workspace = {
  metadata: AccountMeta;
  spec: {
    description?: string;
    /** The model of a new variation that names none. */
    defaultModelId?: string;
    /** With it, tools and memory are searched by meaning as well as by words. */
    embeddingModel?: {
      aiProviderKeyId: string;
      /** The provider's name for it, such as text-embedding-3-small. */
      model: string;
    };
  };
  status: "STATUS_ENABLED" | "STATUS_DISABLED" | "STATUS_ARCHIVED";
  info?: {
    totalAgents: number;
    totalAgentVariations: number;
    totalAvailableTools: number;
    totalMemoryEntries: number;
  };
};

export type ClaimStatus = {
  workspaceId: string;
  state: "STATE_UNSPECIFIED" | "STATE_UNCLAIMED" | "STATE_PENDING" | "STATE_CLAIMED" | "STATE_EXPIRED";
  expiresAt?: string;
  claimedAt?: string;
  pollInterval?: string;
};

export type MetaInput = {
  externalId?: string;
  labels?: { [key: string]: string };
  name: string;
};

export type Member = {
  profileId: string;
  actorId: string;
  name: string;
  email: string;
  addedAt?: string;
  role: Role;
  /** Has not yet opened an invitation link. */
  invited: boolean;
  /** Given when an invited person is added. Pass it on to them. */
  invitationUrl?: string;
};

export type Role = "ROLE_ADMIN" | "ROLE_MEMBER" | "ROLE_APPROVER";

export type AccessLoss = {
  /** The affected keys that the person made, or that such keys made. */
  keys: Array<{
    id: string;
    name: string;
    createdBy?: Profile;
    /** It acts as the person, so it cannot be kept. */
    deviceLogin: boolean;
    effect: "EFFECT_DISABLED" | "EFFECT_LOSES_WORKSPACE" | "EFFECT_KEPT";
  }>;
  /** The invited people whose links end, since this person has seen them. */
  invitations: Array<Ref>;
  /** Others' keys whose tokens this person has seen, and the keys that those made since. They work until you rotate them. */
  revealedKeys: Array<Ref>;
};

export type Ref = {
  id: string;
  name?: string;
};

export type ApiKey = {
  metadata: AccountMeta;
  spec: {
    description?: string;
    permissions?: Array<"agents:read" | "agents:manage" | "agent_pools:read" | "agent_pools:manage" | "models:read" | "models:manage" | "objectives:read" | "objectives:manage" | "tools:read" | "tools:manage" | "memory:read" | "memory:manage" | "api_keys:read" | "api_keys:manage" | "workspaces:read" | "workspaces:manage" | "widgets:read" | "widgets:manage" | "widget_sessions:read" | "widget_sessions:manage" | "tenants:read" | "tenants:manage" | "endpoints:read" | "endpoints:manage" | "objectives:approve" | "secrets:manage" | "account:manage" | "api_keys:admin" | "audit:read" | "mcp:call" | "mcp:approve" | "*">;
    allWorkspaces?: boolean;
    workspaceAssignments: Array<{
      workspaceId: string;
    }>;
    /** Limits the key to the MCP address of one tool set or agent, in its one workspace. */
    mcpTarget?: {
      type: "toolSetId";
      toolSetId: string;
    } | {
      type: "agentId";
      agentId: string;
    };
    /** Empty except from create, rotate and reveal. */
    token: string;
    default: boolean;
  };
  info?: {
    createdBy?: Profile;
    workspaces?: Array<AccountMeta>;
    /** To within a minute. */
    lastUsedAt?: string;
    /** It acts as the person who made it. */
    deviceLogin?: boolean;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ENABLED" | "STATE_DISABLED";
};

export type Session = {
  /** Absent when nobody is signed in. */
  person?: {
    name: string;
    email: string;
  };
  accounts: Array<{
    id: string;
    name: string;
    /** The person's profile in this account. */
    profileId: string;
    role: Role;
    /** Every scope that the role holds. */
    scopes: Array<"agents:read" | "agents:manage" | "agent_pools:read" | "agent_pools:manage" | "models:read" | "models:manage" | "objectives:read" | "objectives:manage" | "tools:read" | "tools:manage" | "memory:read" | "memory:manage" | "api_keys:read" | "api_keys:manage" | "workspaces:read" | "workspaces:manage" | "widgets:read" | "widgets:manage" | "widget_sessions:read" | "widget_sessions:manage" | "tenants:read" | "tenants:manage" | "endpoints:read" | "endpoints:manage" | "objectives:approve" | "secrets:manage" | "account:manage" | "api_keys:admin" | "audit:read" | "mcp:call" | "mcp:approve">;
    workspaces: Array<{
      id: string;
      name: string;
    }>;
  }>;
  signUpOpen: boolean;
};

export type TrustedEndpoint = {
  metadata: AccountMeta;
  spec: {
    /** A name with an optional port (443 if absent). `*.` covers one more label. */
    host: string;
  };
  info?: {
    createdBy?: Profile;
  };
};

export type AuditEvent = {
  id: string;
  createdAt: string;
  /** Absent for what an account's workspaces share. */
  workspaceId?: string;
  /** What was done, such as `apiKeys.reveal`. */
  action: string;
  actor: {
    type: "ACTOR_TYPE_UNSPECIFIED" | "ACTOR_TYPE_API_KEY" | "ACTOR_TYPE_PERSON" | "ACTOR_TYPE_VISITOR" | "ACTOR_TYPE_MCP_CLIENT" | "ACTOR_TYPE_SERVER_OWNER";
    /** An API key, a person's profile, a widget session or the caller of an MCP address. */
    id: string;
    /** The person or key that it acted as. */
    profile?: Ref;
    address: string;
  };
  requestId: string;
  target?: Ref;
  /** The names of the fields that were set or changed. */
  fields: Array<string>;
  details: { [key: string]: string };
};

export type Secret = {
  metadata: Meta;
  spec: {
    /** Write-only. */
    value?: string;
  };
  info?: {
    lastUsedAt?: string;
    createdBy?: Profile;
  };
};

export type Meta = {
  id: string;
  accountId: string;
  externalId: string;
  labels: { [key: string]: string };
  profileId: string;
  createdAt: string;
  workspaceId: string;
  name: string;
  updatedAt?: string;
};

export type Upload = {
  metadata: Meta;
  spec: {
    filename: string;
    contentType: string;
    sizeBytes: string;
  };
  info: {
    uploadUrl: string;
    uploadUrlExpiresAt?: string;
    status: "UPLOAD_STATUS_UNSPECIFIED" | "UPLOAD_STATUS_PENDING" | "UPLOAD_STATUS_COMPLETE" | "UPLOAD_STATUS_CONSUMED" | "UPLOAD_STATUS_EXPIRED";
    createdBy?: Profile;
  };
};

export type ToolSet = {
  metadata: Meta;
  spec: ToolSetSpec;
  info?: {
    toolCount: number;
    availableTools: number;
    omittedTools: number;
    agentCount: number;
    lastSync?: string;
    skippedOperations?: Array<{
      operation: string;
      reason: string;
    }>;
    /** Mistakes that the last sync found, and that cost no tool. */
    warnings?: Array<string>;
    credentialsNeeded?: Array<{
      /** A security scheme that some tool needs and that has no secret. */
      scheme?: string;
      /** The scheme's kind: bearer, basic or apiKey. */
      type?: string;
      /** The document's own note on the scheme, such as a prefix that it wants. */
      description?: string;
      /** A secret that the set names and that neither it nor the workspace has. */
      secret?: string;
    }>;
    /** Why the set is waiting to sync. */
    syncDeferred?: string;
    /** Why the last sync failed, if it did. */
    syncError?: string;
    /** Hosts that the set needs and may not reach. */
    untrustedHosts?: Array<string>;
    /** Its document names no server, so no tool can be called. */
    needsBaseUrl?: boolean;
    signIn?: {
      /** The kind of the set's auth. */
      type: string;
      /** The set has moved since, so calls are refused until it is set again. */
      isForOtherOrigins: boolean;
      /** Calls use a shared account, and none is connected. */
      needsOwnConnection: boolean;
    };
    /** Where each secret that the set names or holds comes from, unless a user brings their own. */
    secretSources?: Array<SecretSource>;
    /** What an MCP server gets in X-Cadenya-Challenge-Token. Needs tools:manage. */
    challengeToken?: string;
    createdBy?: Profile;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_ARCHIVED";
  clientToolsAgentId?: string;
};

export type ToolSetSpec = {
  description?: string;
  adapter: {
    type: "openapi";
    openapi: {
      type: "url";
      url: string;
      headers?: { [key: string]: string };
      /** Sent on the document fetch in place of `headers`. */
      specHeaders?: { [key: string]: string };
      includeTools?: Filter;
      excludeTools?: Filter;
      /** Without this, or with no filters in `only`, an objective asks before each write. `always: false` never asks. */
      toolApprovals?: {
        type: "always";
        always: boolean;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      } | {
        type: "only";
        only: Filter;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      };
      baseUrl?: string;
      /** Refuse a document that names no server, unless there is a `baseUrl`. */
      requireServer?: boolean;
      serverName?: string;
      /** Values for the variables of the document's servers. */
      variables?: { [key: string]: string };
      /** The name of the secret for each security scheme. */
      securitySecrets?: { [key: string]: string };
      /** OpenAPI Overlay documents, as objects or as JSON or YAML text, applied in order before conversion. */
      documentOverlays?: Array<string | { [key: string]: unknown }>;
    } | {
      type: "uploadId";
      uploadId: string;
      headers?: { [key: string]: string };
      /** Sent on the document fetch in place of `headers`. */
      specHeaders?: { [key: string]: string };
      includeTools?: Filter;
      excludeTools?: Filter;
      /** Without this, or with no filters in `only`, an objective asks before each write. `always: false` never asks. */
      toolApprovals?: {
        type: "always";
        always: boolean;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      } | {
        type: "only";
        only: Filter;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      };
      baseUrl?: string;
      /** Refuse a document that names no server, unless there is a `baseUrl`. */
      requireServer?: boolean;
      serverName?: string;
      /** Values for the variables of the document's servers. */
      variables?: { [key: string]: string };
      /** The name of the secret for each security scheme. */
      securitySecrets?: { [key: string]: string };
      /** OpenAPI Overlay documents, as objects or as JSON or YAML text, applied in order before conversion. */
      documentOverlays?: Array<string | { [key: string]: unknown }>;
    };
  } | {
    type: "mcp";
    mcp: {
      /** Required unless `stdioServer` is given. */
      url?: string;
      /** In place of `url`, the name of a stdio server that the operator has declared. */
      stdioServer?: string;
      headers?: { [key: string]: string };
      includeTools?: Filter;
      excludeTools?: Filter;
      /** Without this, or with no filters in `only`, an objective asks before each write. `always: false` never asks. */
      toolApprovals?: {
        type: "always";
        always: boolean;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      } | {
        type: "only";
        only: Filter;
        /** `visitor` lets a widget's end user decide. */
        approver?: "backend" | "visitor";
      };
      justInTime?: {
        enabled?: boolean;
        failObjectiveOnToolListError?: boolean;
      };
      /** Send the account's challenge token in place of the set's own. */
      useAccountChallengeToken?: boolean;
    };
  } | {
    type: "http";
    http: {
      baseUrl: string;
      headers?: { [key: string]: string };
    };
  } | {
    type: "bare";
    bare: {
      contentTimeout?: string;
    };
  };
  overlays?: Array<Overlay>;
  secrets?: Array<{
    name: string;
    /** Write-only. */
    value?: string;
  }>;
  /** Secrets that must come from the objective or the session, with no fallback. */
  perUserSecrets?: Array<string>;
};

export type Filter = {
  /** By default a tool must match every filter. */
  operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
  filters?: Array<AttributeFilter>;
};

export type AttributeFilter = {
  attribute: "ATTRIBUTE_UNSPECIFIED" | "ATTRIBUTE_NAME" | "ATTRIBUTE_TITLE" | "ATTRIBUTE_DESCRIPTION" | "ATTRIBUTE_LLM_TOOL_NAME" | "ATTRIBUTE_TAG" | "ATTRIBUTE_SCOPE" | "ATTRIBUTE_METHOD";
  matcher?: {
    type: "exact";
    exact: string;
    caseSensitive?: boolean;
  } | {
    type: "startsWith";
    startsWith: string;
    caseSensitive?: boolean;
  } | {
    type: "endsWith";
    endsWith: string;
    caseSensitive?: boolean;
  } | {
    type: "contains";
    contains: string;
    caseSensitive?: boolean;
  } | {
    type: "regex";
    regex: string;
    caseSensitive?: boolean;
  };
};

export type Overlay = {
  key: string;
  selector: {
    operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
    conditions?: Array<{
      type: "attribute";
      attribute: AttributeFilter;
    } | {
      type: "hasParameter";
      hasParameter: {
        path: string;
      };
    } | {
      type: "tools";
      tools: {
        names?: Array<string>;
      };
    }>;
  };
  disabled?: boolean;
  parameterActions?: Array<{
    type: "remove";
    remove: {
      path: string;
    };
  } | {
    type: "set";
    set: {
      path: string;
      valueTemplate?: string;
    };
  } | {
    type: "pin";
    pin: {
      path: string;
      pinnedParameter: string;
      onMissing?: "ON_MISSING_UNSPECIFIED" | "ON_MISSING_FAIL" | "ON_MISSING_SKIP";
    };
  }>;
  /** Paths that stay the model's to fill, though they have the name of a pinned parameter. */
  freePaths?: Array<string>;
  resultActions?: Array<{
    type: "transform";
    transform: {
      contentTemplate: string;
      onError?: "ON_ERROR_UNSPECIFIED" | "ON_ERROR_RAW_CONTENT" | "ON_ERROR_FAIL";
      expectJson?: boolean;
    };
  }>;
  widgetArgumentExposure?: {
    enabled?: boolean;
  };
  /** Not supported (an overlay's autoMode). A value is refused. */
  autoMode?: unknown;
};

export type SecretSource = {
  name: string;
  /** Absent if no level has it. */
  level?: "LEVEL_UNSPECIFIED" | "LEVEL_USER" | "LEVEL_TOOL_SET" | "LEVEL_WORKSPACE";
  /** The workspace has a secret of this name, which this set does not use. */
  overridesWorkspace: boolean;
};

export type ToolSetEvent = {
  metadata: OpMeta;
  toolSetId: string;
  info?: {
    toolSet?: Meta;
    createdBy?: Profile;
  };
  event: {
    type: "syncStarted";
    syncStarted: {
      message: string;
    };
  } | {
    type: "syncCompleted";
    syncCompleted: {
      toolsSynced: number;
      message: string;
      changes?: {
        added: Array<string>;
        changed: Array<string>;
        removed: Array<string>;
        /** Changes that a call which worked before may not survive. */
        breaking: Array<{
          tool: string;
          reason: string;
        }>;
        /** Tools that the sync omitted, until they are restored, so as not to loosen a policy. */
        withheld: Array<{
          tool: string;
          reason: string;
        }>;
      };
      /** The full numbers, of which `changes` may list only the first. */
      counts?: {
        added: number;
        changed: number;
        removed: number;
        breaking: number;
        withheld: number;
      };
      /** What differs in each changed tool. */
      details?: Array<{
        tool: string;
        reason: string;
      }>;
    };
  } | {
    type: "syncFailed";
    syncFailed: {
      error: boolean;
      message: string;
      errorType: string;
    };
  };
};

export type OpMeta = {
  id: string;
  accountId: string;
  externalId: string;
  labels: { [key: string]: string };
  profileId: string;
  createdAt: string;
  workspaceId: string;
};

export type ToolSetUsage = {
  agent: Meta;
  agentVariation: Meta;
  model?: Meta;
  assignedAt: string;
};

export type Tool = {
  metadata: Meta;
  spec: {
    description?: string;
    requiresApproval?: boolean;
    parameters: { [key: string]: unknown };
    config: ToolConfig;
    /** The name that models see. Made from the name unless it is given. */
    llmToolName?: string;
    tags?: Array<string>;
  };
  info?: {
    toolSet?: Meta;
    createdBy?: Profile;
    signature: string;
    overlays?: Array<string>;
    effectiveParameters?: { [key: string]: unknown };
    /** Why the tool stays omitted until it is restored. */
    omittedBecause?: string;
    /** The set's filters reject it, so a restore would last only until the next sync. */
    filteredOut?: boolean;
  };
  state: "STATE_UNSPECIFIED" | "STATE_AVAILABLE" | "STATE_OMITTED" | "STATE_ARCHIVED";
};

export type ToolConfig = {
  type: "http";
  http: {
    requestMethod: "HTTP_METHOD_UNSPECIFIED" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
    path?: string;
    query?: string;
    headers?: { [key: string]: string };
    requestBodyTemplate?: string;
    requestBodyContentType?: string;
  };
} | {
  type: "mcp";
  mcp: {
    annotations?: {
      title?: string;
      readOnlyHint?: boolean;
      destructiveHint?: boolean;
      idempotentHint?: boolean;
      openWorldHint?: boolean;
    };
  };
} | {
  type: "bare";
  bare: {
    alwaysSetResult?: string;
    script?: ToolScript;
  };
} | {
  type: "openapi";
  openapi: {
    path?: string;
    method?: string;
    serverUrl?: string;
  };
};

export type ToolScript = {
  /** A TypeScript module whose default export is a function of the arguments and the tools. */
  code: string;
  /** All that it may call. An agent need not have them. */
  tools?: Array<{
    toolSetId: string;
    /** The tool's llmToolName. */
    name: string;
    /** What the script calls it, if not by its name. */
    as?: string;
    /** The script's calls of it do not ask, though its own policy would. */
    skipApproval?: boolean;
  }>;
};

export type Agent = {
  metadata: Meta;
  spec: AgentSpec;
  info: {
    variationCount: number;
    createdBy?: Profile;
  };
  state: "STATE_UNSPECIFIED" | "STATE_DRAFT" | "STATE_PUBLISHED" | "STATE_ARCHIVED";
};

export type AgentSpec = {
  description?: string;
  variationSelectionMode?: "VARIATION_SELECTION_MODE_UNSPECIFIED" | "VARIATION_SELECTION_MODE_RANDOM" | "VARIATION_SELECTION_MODE_WEIGHTED";
  systemPromptDataSchema?: { [key: string]: unknown };
  /** Each stored event of a new objective is posted here. */
  webhookEventsUrl?: string;
  /** The JSON Schema of the object that ends an objective. */
  outputDefinition?: { [key: string]: unknown };
  enableEpisodicMemory?: boolean;
  alwaysIncludeSubjectMemories?: boolean;
  /** How long a memory lasts. 0s is for ever. */
  episodicMemoryTtl?: string;
};

export type ProviderKey = {
  metadata: Meta;
  spec: ProviderKeySpec;
  info?: {
    enabledModelCount: number;
    disabledModelCount: number;
    isPromotional: boolean;
    modelManagement: "MODEL_MANAGEMENT_UNSPECIFIED" | "MODEL_MANAGEMENT_CADENYA" | "MODEL_MANAGEMENT_SYNCED" | "MODEL_MANAGEMENT_CUSTOMIZABLE" | "MODEL_MANAGEMENT_MANUAL";
    credentialStatus?: {
      type: string;
      fields: Array<{
        name: string;
        value?: string;
        sensitive: boolean;
        configured: boolean;
      }>;
    };
  };
};

export type ProviderKeySpec = {
  provider: "AI_PROVIDER_UNSPECIFIED" | "AI_PROVIDER_OPENROUTER" | "AI_PROVIDER_OPENAI" | "AI_PROVIDER_ANTHROPIC" | "AI_PROVIDER_GEMINI" | "AI_PROVIDER_OPENAI_COMPATIBLE" | "AI_PROVIDER_VERTEX" | "AI_PROVIDER_BEDROCK";
  /** Write-only. */
  credentials?: {
    type: "apiKey";
    apiKey: {
      apiKey: string;
    };
  } | {
    type: "headers";
    headers: {
      headers: { [key: string]: string };
    };
  } | {
    type: "googleServiceAccount";
    googleServiceAccount: {
      /** The text of a service account's key file. */
      json: string;
    };
  } | {
    type: "awsAccessKey";
    awsAccessKey: {
      accessKeyId?: string;
      secretAccessKey?: string;
      sessionToken?: string;
    };
  };
  config?: {
    type: "openai";
    openai: {
      organizationId?: string;
      projectId?: string;
    };
  } | {
    type: "openaiCompatible";
    openaiCompatible: {
      baseUrl: string;
      /** It is an Azure resource. Filled in for Azure's own addresses. */
      azure?: boolean;
    };
  } | {
    type: "openrouter";
    openrouter: {
      region?: "" | "global" | "eu" | "us";
    };
  } | {
    type: "vertex";
    vertex: {
      /** By default, the key file's. */
      projectId?: string;
      /** By default, global. */
      location?: string;
    };
  } | {
    type: "bedrock";
    bedrock: {
      region?: string;
    };
  };
};

export type Model = {
  metadata: Meta;
  spec: {
    provider?: string;
    family?: string;
    providerModelId: string;
    maxInputTokens?: number;
    maxOutputTokens?: number;
    capabilities?: Array<Capability>;
    inputPricePerMillionTokens: string;
    outputPricePerMillionTokens: string;
    cachedInputPricePerMillionTokens: string;
  };
  info?: {
    aiProviderKey?: ProviderKey;
    agentVariationCount: number;
    lastUsedAt?: string;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ENABLED" | "STATE_DISABLED";
  provenance: "PROVENANCE_UNSPECIFIED" | "PROVENANCE_SYNCED_FROM_PROVIDER" | "PROVENANCE_MANUALLY_ENTERED";
  /** Cents for a million tokens. */
  basePricing: {
    inputPricePerMillionTokens: string;
    outputPricePerMillionTokens: string;
    cachedInputPricePerMillionTokens: string;
  };
  pricingOverride?: {
    inputPricePerMillionTokens?: string;
    outputPricePerMillionTokens?: string;
    cachedInputPricePerMillionTokens?: string;
  };
  /** True if nobody lists a price, so that its prices of 0 mean nothing. */
  priceUnknown?: boolean;
  /** The window that is assumed, if `spec.maxInputTokens` is unknown. */
  assumedMaxInputTokens?: number;
};

export type Capability = {
  type: "temperature";
  temperature: { [key: string]: never };
} | {
  type: "topP";
  topP: { [key: string]: never };
} | {
  type: "topK";
  topK: { [key: string]: never };
} | {
  type: "maxOutputTokens";
  maxOutputTokens: { [key: string]: never };
} | {
  type: "caching";
  caching: { [key: string]: never };
} | {
  type: "streaming";
  streaming: { [key: string]: never };
} | {
  type: "stopSequences";
  stopSequences: {
    limit: number;
  };
} | {
  type: "reasoning";
  reasoning: {
    mode: "MODE_UNSPECIFIED" | "MODE_ADAPTIVE" | "MODE_BUDGET";
  };
};

export type ModelTest = {
  /** The model's. */
  metadata: Meta;
  results: Array<{
    check: "CHECK_TOOLS" | "CHECK_PARALLEL_CALLS" | "CHECK_SEARCH" | "CHECK_THINKING" | "CHECK_IMAGE" | "CHECK_CACHE";
    outcome: "OUTCOME_UNSPECIFIED" | "OUTCOME_PASSED" | "OUTCOME_FAILED" | "OUTCOME_SKIPPED";
    message: string;
    inputTokens: number;
    outputTokens: number;
    /** Absent if the model has no price. */
    costCents?: number;
  }>;
};

export type VariationSpec = {
  description?: string;
  systemPromptTemplate?: string;
  firstUserMessageTemplate?: string;
  modelConfig?: ModelConfig;
  assignments?: Array<Assignment>;
  constraints?: Constraints;
  progressiveDiscovery?: {
    maxTools?: number;
    hints?: Array<string>;
  };
  codeMode?: boolean;
  compactionConfig?: Compaction;
  memoryLayerAssignments?: Array<{
    memoryLayerId: string;
    position?: number;
  }>;
  /** A draft gets no traffic but what names it. */
  draft?: boolean;
  /** Its share of new objectives. The live variations with no share divide the rest. */
  trafficPercent?: number;
};

export type ModelConfig = {
  /** A `model_` id, or `<key external id>.<model external id>`. */
  modelId?: string;
  temperature?: number;
  topP?: number;
  topK?: number;
  maxOutputTokens?: number;
  stopSequences?: Array<string>;
  reasoningEffort?: "REASONING_EFFORT_UNSPECIFIED" | "REASONING_EFFORT_NONE" | "REASONING_EFFORT_LOW" | "REASONING_EFFORT_MEDIUM" | "REASONING_EFFORT_HIGH";
  cachingEnabled?: boolean;
  streamingEnabled?: boolean;
};

export type Assignment = {
  type: "toolId";
  toolId: string;
} | {
  type: "toolSetId";
  toolSetId: string;
} | {
  type: "subAgentId";
  subAgentId: string;
} | {
  type: "agentPoolId";
  agentPoolId: string;
};

export type Constraints = {
  /** For the whole objective. 0 is no limit. */
  maxToolCalls?: number;
  /** For the objective and its sub-agents. 0 is no limit. */
  maxCostCents?: number;
  /** At any depth under the objective. 0 is no limit. */
  maxSubObjectives?: number;
  inactivityTimeout?: string;
  approvalTimeout?: string;
};

export type Compaction = {
  /** The share of the model's input limit at which compaction starts. 0.75 by default. */
  triggerThreshold?: number;
  summarization?: {
    instructions?: string;
  };
  toolResultClearing?: {
    preserveRecentResults?: number;
  };
};

export type Traffic = {
  /** Who gets what, in a sentence. */
  message: string;
  variations: Array<VariationTraffic>;
};

export type VariationTraffic = {
  variation: Ref;
  draft: boolean;
  /** Of new objectives. For one that takes the rest, all of the rest. */
  percent: number;
  /** It is live and has no share. Several such divide the rest by the agent's mode. */
  takesRest: boolean;
  /** Those that its promotion made drafts, and that rolling it back makes live again. */
  replaced: Array<Ref>;
};

export type Feedback = {
  metadata: OpMeta;
  data: {
    score: number;
    comment?: string;
  };
  info: {
    submittedBy?: Profile;
    objective: Ref;
    agentVariation: Ref;
  };
};

export type WebhookDelivery = {
  metadata: OpMeta;
  data: {
    agentId: string;
    objectiveId: string;
    objectiveEventId: string;
    webhookUrl: string;
    webhookId: string;
    errorMessage: string;
    status: "WEBHOOK_DELIVERY_STATUS_UNSPECIFIED" | "WEBHOOK_DELIVERY_STATUS_PENDING" | "WEBHOOK_DELIVERY_STATUS_COMPLETED" | "WEBHOOK_DELIVERY_STATUS_FAILED" | "WEBHOOK_DELIVERY_STATUS_DISABLED";
    eventType: "OBJECTIVE_EVENT_TYPE_UNSPECIFIED" | "OBJECTIVE_EVENT_TYPE_USER_MESSAGE" | "OBJECTIVE_EVENT_TYPE_ASSISTANT_MESSAGE" | "OBJECTIVE_EVENT_TYPE_REASONING" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVAL_REQUESTED" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVED" | "OBJECTIVE_EVENT_TYPE_TOOL_DENIED" | "OBJECTIVE_EVENT_TYPE_TOOL_CALLED" | "OBJECTIVE_EVENT_TYPE_TOOL_RESULT" | "OBJECTIVE_EVENT_TYPE_TOOL_ERROR" | "OBJECTIVE_EVENT_TYPE_MEMORY_READ" | "OBJECTIVE_EVENT_TYPE_CONTEXT_WINDOW_COMPACTED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_SPAWNED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_UPDATED" | "OBJECTIVE_EVENT_TYPE_NOTICE" | "OBJECTIVE_EVENT_TYPE_STATE_CHANGED" | "OBJECTIVE_EVENT_TYPE_INTERRUPTED" | "OBJECTIVE_EVENT_TYPE_CANCELLED" | "OBJECTIVE_EVENT_TYPE_TIMED_OUT" | "OBJECTIVE_EVENT_TYPE_ERROR" | "OBJECTIVE_EVENT_TYPE_FINALIZED";
    attemptCount: number;
    httpStatusCode: number;
    latencyMs: number;
    /** Until the first attempt, when the delivery was made. */
    lastAttemptAt: string;
    /** Present while it is pending. */
    nextAttemptAt?: string;
    responseHeaders: { [key: string]: string };
    responseContentLength: string;
  };
};

export type Variation = {
  metadata: Meta;
  spec: VariationSpec;
  info: {
    toolCount: number;
    toolSetCount: number;
    subAgentCount: number;
    agentPoolCount: number;
    memoryLayerCount: number;
    effectiveToolCount: number;
    feedbackCount: number;
    score: number;
    model?: Meta;
    assignmentMetadata: { [key: string]: Ref };
    createdBy?: Profile;
  };
};

export type Schedule = {
  metadata: Meta;
  spec: ScheduleSpec;
  info: {
    nextFireAt?: string;
    lastFireAt?: string;
    lastSkippedAt?: string;
    lastObjectiveId?: string;
    lastSkipReason?: string;
    totalFires: number;
    agent?: Ref;
    /** Why it does not work although it is active. */
    problem?: string;
    createdBy?: Profile;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_PAUSED" | "STATE_ARCHIVED";
};

export type ScheduleSpec = {
  schedule: {
    /** An IANA name, such as Europe/Berlin. */
    timezone: string;
    calendars?: Array<Calendar>;
    intervals?: Array<{
      every: string;
      offset?: string;
    }>;
  };
  overlapPolicy?: "OVERLAP_POLICY_UNSPECIFIED" | "OVERLAP_POLICY_ALLOW" | "OVERLAP_POLICY_SKIP";
  variationId?: string;
  firstUserMessage?: string;
  systemPromptData?: { [key: string]: unknown };
  firstUserMessageData?: { [key: string]: unknown };
  pinnedParameters?: { [key: string]: string };
};

export type Calendar = {
  second?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  minute?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  hour?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  dayOfMonth?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  month?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  /** 1 is Monday. 0 and 7 are Sunday. */
  dayOfWeek?: Array<{
    start?: number;
    end?: number;
    step?: number;
  }>;
  comment?: string;
};

export type VariationFigures = {
  variation: Ref;
  isBaseline: boolean;
  /** Those that started in the period. */
  objectives: number;
  /** The part of its objectives that were answered without errors, from 0 to 1. */
  outcome?: Measure;
  /** The mean cents of an objective. Absent if a model had no price. */
  cost?: Measure;
  costUnknown?: boolean;
  /** The median milliseconds of a model's reply. */
  latency?: Measure;
  /** The mean score of its rated objectives, from -1 to 1. */
  feedback?: Measure;
  /** How it compares with the baseline, in a sentence. */
  message: string;
};

export type Measure = {
  value: number;
  sampleSize: number;
  /** At 95% confidence. Absent if the sample is too small for one. */
  interval?: {
    low: number;
    high: number;
  };
  /** Of its value less the baseline's, at 95% confidence. */
  difference?: {
    low: number;
    high: number;
  };
  /** Against the baseline. */
  verdict?: "VERDICT_UNSPECIFIED" | "VERDICT_BETTER" | "VERDICT_WORSE" | "VERDICT_SAME" | "VERDICT_TOO_FEW";
};

export type AgentPool = {
  metadata: Meta;
  spec: AgentPoolSpec;
  info: {
    assignedAgents: number;
    /** Why it does not work although it is active. */
    problem?: string;
    createdBy?: Profile;
  };
  state: "AGENT_POOL_STATE_UNSPECIFIED" | "AGENT_POOL_STATE_ACTIVE" | "AGENT_POOL_STATE_INACTIVE" | "AGENT_POOL_STATE_ARCHIVED";
};

export type AgentPoolSpec = {
  /** What the calling model is told of the pool. */
  description: string;
  /** How to choose among the members. */
  instructions?: string;
  assignments: Array<{
    agentId: string;
  }>;
  /** The JSON Schema of the pool's input. */
  state?: { [key: string]: unknown };
};

export type MemoryLayer = {
  metadata: Meta;
  spec: {
    type?: "MEMORY_LAYER_TYPE_UNSPECIFIED" | "MEMORY_LAYER_TYPE_SKILLS" | "MEMORY_LAYER_TYPE_EPISODIC";
    description?: string;
    systemManaged: boolean;
    expiresAt?: string;
    agentId: string;
    episodicKey: string;
    tenantId?: string;
    subjectId?: string;
  };
  info: {
    entryCount: number;
    agent?: Meta;
    tenant?: PartyRef;
    subject?: PartyRef;
    createdBy?: Profile;
  };
};

export type PartyRef = {
  id: string;
  externalId: string;
  name?: string;
};

export type Assertion = {
  /** Your own id, such as a number, an email address or `auth0|123`. A number stands for its digits. */
  id: string | number;
  name?: string;
};

export type MemoryEntry = {
  metadata: Meta;
  spec: {
    key: string;
    description: string;
  };
  info: {
    memoryLayer?: Meta;
    createdBy?: Profile;
  };
};

export type MemoryEntryDetail = {
  metadata: Meta;
  spec: {
    key: string;
    description: string;
  };
  info: {
    memoryLayer?: Meta;
    createdBy?: Profile;
  };
  content: string;
};

export type Objective = {
  metadata: OpMeta;
  state: ObjectiveState;
  stateMessage: string;
  systemPrompt: string;
  firstUserMessage: string;
  parentObjectiveId: string;
  configSnapshot: {
    agent: Agent;
    agentVariation: Variation;
    agentSchedule?: Schedule;
  };
  secrets: Array<{
    name: string;
  }>;
  pinnedParameters: { [key: string]: string };
  memoryCascade: Array<MemoryRef>;
  episodicMemory?: {
    key: string;
    memoryLayerId: string;
    includedMemoryLayerIds?: Array<string>;
  };
  systemPromptData?: { [key: string]: unknown };
  firstUserMessageData?: { [key: string]: unknown };
  output?: { [key: string]: unknown };
  forkedFrom?: ForkedFrom;
  /** Present for a replay, whose writes reach no API. */
  replay?: {
    evaluationId?: string;
    liveReads?: boolean;
  };
  info?: {
    totalEvents: number;
    totalToolCalls: number;
    totalInputTokens: number;
    totalOutputTokens: number;
    /** Of the model calls whose price is known. */
    totalCostCents: number;
    /** True if its cost leaves out a model call that had no price. */
    costUnknown?: boolean;
    totalContextWindows: number;
    totalIterations: number;
    currentContextWindowId: string;
    outcome?: ObjectiveOutcome;
    /** As in the filter of that name. */
    needsAttention?: boolean;
    /** Absent while a turn is under way. A `STOPPED` turn gave no answer, but the objective can go on. */
    lastTurn?: "TURN_OUTCOME_UNSPECIFIED" | "TURN_OUTCOME_COMPLETED" | "TURN_OUTCOME_STOPPED" | "TURN_OUTCOME_INTERRUPTED" | "TURN_OUTCOME_CANCELLED" | "TURN_OUTCOME_FAILED";
    /** Its own calls that wait. A sub-agent's are counted there. */
    pendingApprovals?: number;
    /** Writes that may have taken effect, and have not been settled. */
    unknownWrites?: number;
    agent: Meta;
    agentVariation: Meta;
    effectiveMemoryCascade: Array<MemoryRef>;
    tenant?: PartyRef;
    subject?: PartyRef;
    widget?: Ref;
    createdBy?: Profile;
  };
};

export type ObjectiveState = "OBJECTIVE_STATE_UNSPECIFIED" | "OBJECTIVE_STATE_PENDING" | "OBJECTIVE_STATE_RUNNING" | "OBJECTIVE_STATE_WAITING" | "OBJECTIVE_STATE_INTERRUPTING" | "OBJECTIVE_STATE_FINALIZED" | "OBJECTIVE_STATE_FAILED" | "OBJECTIVE_STATE_CANCELLED" | "OBJECTIVE_STATE_TIMED_OUT";

export type MemoryRef = {
  memoryLayerId: string;
  memoryEntryId?: string;
};

export type ForkedFrom = {
  /** It may have been purged since. */
  objectiveId: string;
  /** The original's event at which it was forked. */
  eventId: string;
};

/** What has come of it so far. `UNKNOWN` holds a write that may have taken effect. */
export type ObjectiveOutcome = "OBJECTIVE_OUTCOME_UNSPECIFIED" | "OBJECTIVE_OUTCOME_RUNNING" | "OBJECTIVE_OUTCOME_NEEDS_APPROVAL" | "OBJECTIVE_OUTCOME_ANSWERED" | "OBJECTIVE_OUTCOME_ANSWERED_WITH_ERRORS" | "OBJECTIVE_OUTCOME_FAILED" | "OBJECTIVE_OUTCOME_UNKNOWN" | "OBJECTIVE_OUTCOME_INTERRUPTED" | "OBJECTIVE_OUTCOME_CLOSED";

export type Attachment = {
  uploadId: string;
};

export type ClientTool = {
  name: string;
  description?: string;
  parameters?: { [key: string]: unknown };
  requiresApproval?: boolean;
};

export type ObjectiveFrame = {
  type: "objective";
  objective: Objective;
} | {
  type: "event";
  event: ObjectiveEvent;
};

export type ObjectiveEvent = {
  metadata: OpMeta;
  data: EventData;
  contextWindowId: string;
  sequence?: number;
  /** In a fork: it happened in the original. */
  inherited?: boolean;
  startedAt?: string;
  duration?: string;
  info?: {
    objective?: OpMeta;
    createdBy?: Profile;
  };
};

export type EventData = {
  type: "userMessage";
  userMessage: {
    content: string;
    /** The files that were attached to it. */
    files?: Array<ObjectiveFile>;
  };
} | {
  type: "assistantMessage";
  assistantMessage: {
    content?: string;
    /** The files that it gives, by naming their ids. */
    files?: Array<ObjectiveFile>;
    completionId?: string;
    toolCalls: Array<{
      functionName: string;
      arguments: string;
      toolCallId: string;
      tool?: Callable;
    }>;
    model?: Meta;
    usage?: Usage;
  };
} | {
  type: "reasoning";
  reasoning: {
    content: string;
    completionId?: string;
  };
} | {
  type: "toolApprovalRequested";
  toolApprovalRequested: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    arguments?: { [key: string]: unknown };
    /** What is called, with any secret shown by name. */
    request?: {
      method: string;
      url: string;
    };
    /** The files that the call sends. */
    files?: Array<SentFile>;
    reason?: ApprovalReason;
    /** Its approval can also grant the tool for the rest of the turn. */
    grantable?: boolean;
    /** The call that this one stands in for, whose approval no longer fits. */
    replacesToolCallId?: string;
  };
} | {
  type: "toolApproved";
  toolApproved: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    /** The turn's later calls of this tool will not ask. */
    granted?: boolean;
  };
} | {
  type: "toolDenied";
  toolDenied: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    memo: string;
  };
} | {
  type: "toolCalled";
  toolCalled: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    arguments?: { [key: string]: unknown };
    /** What is called, with any secret shown by name. */
    request?: {
      method: string;
      url: string;
    };
    /** The files that the call sends. */
    files?: Array<SentFile>;
    config?: ToolConfig;
    /** It was sent without asking, because the approval of that call granted its tool. */
    grantedByToolCallId?: string;
  };
} | {
  type: "toolResult";
  toolResult: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    result: ToolResult;
    source?: ResultSource;
  };
} | {
  type: "toolError";
  toolError: {
    toolCallId: string;
    llmToolName: string;
    tool?: Callable;
    message: string;
    /** The call was a write, and may have taken effect. */
    outcomeUnknown?: boolean;
    source?: ResultSource;
  };
} | {
  type: "memoryRead";
  memoryRead: {
    message: string;
    memoryLayerId: string;
    memoryEntryId: string;
  };
} | {
  type: "subAgentSpawned";
  subAgentSpawned: {
    agent: Meta;
    objective: OpMeta;
    task: string;
  };
} | {
  type: "subAgentUpdated";
  subAgentUpdated: {
    agent?: Ref;
    objective?: Ref;
    status: "STATUS_UNSPECIFIED" | "STATUS_PENDING" | "STATUS_RUNNING" | "STATUS_WAITING" | "STATUS_COMPLETED" | "STATUS_FAILED" | "STATUS_CANCELLED" | "STATUS_TIMED_OUT";
    message?: string;
  };
} | {
  type: "notice";
  notice: {
    level: "LEVEL_UNSPECIFIED" | "LEVEL_INFO" | "LEVEL_WARN";
    key: string;
    message: string;
    toolCallId?: string;
    /** Where the user connects the account that the call needs. */
    connectUrl?: string;
  };
} | {
  type: "stateChanged";
  stateChanged: {
    fromState: ObjectiveState;
    toState: ObjectiveState;
    message?: string;
  };
} | {
  type: "error";
  error: {
    type: string;
    message: string;
  };
} | {
  type: "contextWindowCompacted";
  contextWindowCompacted: {
    newContextWindow: WindowData;
    strategies: Array<string>;
    messagesCompacted: number;
    summary?: string;
  };
} | {
  type: "interrupted";
  interrupted: {
    message: string;
  };
} | {
  type: "cancelled";
  cancelled: {
    message: string;
  };
} | {
  type: "timedOut";
  timedOut: {
    message: string;
  };
} | {
  type: "finalized";
  finalized: {
    output?: { [key: string]: unknown };
  };
} | {
  type: "heartbeat";
  heartbeat: {
    lastSequence?: number;
  };
} | {
  type: "assistantMessageDelta";
  assistantMessageDelta: {
    completionId: string;
    text: string;
    afterSequence: number;
    offset: number;
  };
} | {
  type: "reasoningDelta";
  reasoningDelta: {
    completionId: string;
    text: string;
    afterSequence: number;
    offset: number;
  };
};

export type ObjectiveFile = {
  id: string;
  name: string;
  mimeType: string;
  sizeBytes: string;
  /** Of its content, in hexadecimal. */
  sha256: string;
};

export type Callable = {
  type: "tool";
  tool: Meta;
  clientTool?: boolean;
} | {
  type: "agent";
  agent: Meta;
  clientTool?: boolean;
} | {
  type: "agentPool";
  agentPool: Meta;
  clientTool?: boolean;
} | {
  type: "cadenyaProvidedTool";
  cadenyaProvidedTool: Meta;
  clientTool?: boolean;
};

export type Usage = {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens?: number;
  cacheWriteInputTokens?: number;
  reasoningOutputTokens?: number;
};

export type SentFile = {
  /** Absent for a file that the arguments spell out. */
  id?: string;
  /** Empty for a file that the arguments spell out and do not name. */
  name: string;
  mimeType: string;
  sizeBytes: string;
  /** Of its content, in hexadecimal. */
  sha256: string;
  /** Where the arguments hold it, such as `files.0.content`. */
  argument: string;
};

/** With `OUTCOME_UNKNOWN`, `RESTORED` and `MADE_BY_ORIGINAL`, the same request may already have taken effect. */
export type ApprovalReason = "APPROVAL_REASON_UNSPECIFIED" | "APPROVAL_REASON_POLICY" | "APPROVAL_REASON_WRITE" | "APPROVAL_REASON_OUTCOME_UNKNOWN" | "APPROVAL_REASON_RESTORED" | "APPROVAL_REASON_MADE_BY_ORIGINAL" | "APPROVAL_REASON_REQUEST_CHANGED";

export type ToolResult = {
  content: Array<{
    type: "text";
    text: {
      text: string;
      sizeBytes?: string;
    };
  } | {
    type: "image";
    image: {
      url: string;
      mimeType: string;
      sizeBytes: string;
      expiresAt: string;
    };
  } | {
    type: "audio";
    audio: {
      url: string;
      mimeType: string;
      sizeBytes: string;
      expiresAt: string;
    };
  }>;
  /** All of its files, images and sounds included. */
  files?: Array<ObjectiveFile>;
};

/** Where a replay got a result. A `MOCK` is made up from the schema of the answer. */
export type ResultSource = "RESULT_SOURCE_UNSPECIFIED" | "RESULT_SOURCE_RECORDED" | "RESULT_SOURCE_STUB" | "RESULT_SOURCE_MOCK" | "RESULT_SOURCE_LIVE";

export type WindowData = {
  objectiveId: string;
  previousWindowContinueInstructions: string;
  sequence: number;
  promptTokens: number;
  completionTokens: number;
};

export type StreamError = {
  message: string;
  reason?: string;
  metadata?: { [key: string]: string };
};

export type QueuedAction = {
  metadata: OpMeta;
  objectiveId: string;
  objectiveEventId?: string;
  state: "STATE_UNSPECIFIED" | "STATE_QUEUED" | "STATE_SENT" | "STATE_REMOVED" | "STATE_DISCARDED";
  sentAt?: string;
  data: {
    type: "userMessage";
    userMessage: {
      content: string;
      /** The files that were attached to it. */
      files?: Array<ObjectiveFile>;
    };
  } | {
    type: "compaction";
    compaction: {
      compactionConfig?: Compaction;
    };
  };
};

export type Transcript = {
  messages: Array<TranscriptMessage>;
  output?: { [key: string]: unknown };
  /** Why a turn ended with no answer, if one did. */
  failure?: string;
  /** For a replay: where its path first left the recording. */
  leftRecording?: {
    /** The place in `messages`, from 0. */
    message: number;
    reason: string;
  };
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  /** With its sub-agents and its simulated user. */
  costCents: number;
  costUnknown?: boolean;
  /** How long its model calls took in all. */
  modelMs: number;
};

export type TranscriptMessage = {
  role: "user" | "assistant";
  text?: string;
  /** An assistant's. */
  calls?: Array<TranscriptCall>;
  /** Stored files of this workspace. */
  fileIds?: Array<string>;
  /** A user's: the day on which it came, if that is a new one. */
  date?: string;
  /** A user's that was queued or interrupted, so it came before an answer. */
  isMidTurn?: boolean;
  /** A simulated user's. */
  isSimulated?: boolean;
  eventId?: string;
};

export type TranscriptCall = {
  /** The name by which a model calls it. */
  tool: string;
  /** After pins and overlays, if it got that far. */
  arguments?: { [key: string]: unknown };
  result?: string;
  isError?: boolean;
  outcomeUnknown?: boolean;
  /** The API sent no text, so `result` describes its answer. */
  hasNoText?: boolean;
  /** What the model was told after the result, such as a link to the next page. */
  note?: string;
  /** The jq filter that a script's result had been through. */
  filter?: string;
  /** What a script was told of the answer. */
  http?: {
    status: number;
    headers?: { [key: string]: string };
    hasNextPage?: true;
  };
  /** Stored files of this workspace. */
  fileIds?: Array<string>;
  isWrite?: boolean;
  /** It was invalid, refused, denied or never decided, so it did nothing. */
  notSent?: boolean;
  /** For a call that asked. A replay with no recorded decision takes approval as `ASSUMED`. */
  decision?: "DECISION_UNSPECIFIED" | "DECISION_APPROVED" | "DECISION_DENIED" | "DECISION_UNDECIDED" | "DECISION_ASSUMED";
  /** The reason for a denial. */
  memo?: string;
  /** A tool of the platform itself, or a sub-agent. */
  isBuiltIn?: boolean;
  /** The script or the sub-agent that made it. */
  through?: string;
  source?: ResultSource;
  /** In a replay: which of the recording's calls it matched, from 0. */
  recordedCall?: number;
  toolCallId?: string;
};

export type ContextWindow = {
  metadata: OpMeta;
  data: WindowData;
  info?: {
    objective: OpMeta;
    createdBy?: Profile;
  };
};

export type Diagnostics = {
  inputTokens: number;
  cachedInputTokens: number;
  contextLengths: {
    systemPrompt: number;
    skillsMemory: number;
    episodicMemory: number;
    availableTools: number;
    toolDefinitions: number;
    userMessages: number;
    assistantMessages: number;
    toolResults: number;
  };
};

export type ToolCall = {
  metadata: OpMeta;
  /** The call of a built-in tool or a sub-agent that made this one. */
  parentToolCallId?: string;
  status: "TOOL_CALL_STATUS_UNSPECIFIED" | "TOOL_CALL_STATUS_AUTO_APPROVED" | "TOOL_CALL_STATUS_WAITING_FOR_APPROVAL" | "TOOL_CALL_STATUS_APPROVED" | "TOOL_CALL_STATUS_DENIED";
  executionStatus: "TOOL_CALL_EXECUTION_STATUS_UNSPECIFIED" | "TOOL_CALL_EXECUTION_STATUS_PENDING" | "TOOL_CALL_EXECUTION_STATUS_RUNNING" | "TOOL_CALL_EXECUTION_STATUS_WAITING_FOR_CONTENT" | "TOOL_CALL_EXECUTION_STATUS_COMPLETED" | "TOOL_CALL_EXECUTION_STATUS_ERRORED" | "TOOL_CALL_EXECUTION_STATUS_INTERRUPTED";
  /** It was sent without asking, because the approval of that call granted its tool. */
  grantedByToolCallId?: string;
  /** Its write may have taken effect, and neither a repeat nor a dismissal has settled that. */
  outcomeUnknown?: boolean;
  /** Its outcome was unknown, and someone has found that it took effect. */
  tookEffect?: boolean;
  data: {
    /** Absent when the model named a tool that does not exist. */
    callable?: Callable;
    arguments: { [key: string]: unknown };
    /** The files that the call sends. */
    files?: Array<SentFile>;
    memo?: string;
    statusChangedBy?: Profile;
    /** A widget's visitor decided, and `statusChangedBy` only made their session. */
    decidedByVisitor?: boolean;
    resolvedSecrets: Array<{
      key: string;
      source: "RESOLVED_SECRET_SOURCE_UNSPECIFIED" | "RESOLVED_SECRET_SOURCE_WORKSPACE" | "RESOLVED_SECRET_SOURCE_TOOLSET" | "RESOLVED_SECRET_SOURCE_OBJECTIVE";
    }>;
  };
  info?: {
    objective: OpMeta;
    tool?: Ref;
    toolSet?: Ref;
    createdBy?: Profile;
  };
};

export type BatchDecision = {
  /** The ids of the calls that this request decided. */
  decided: Array<string>;
  /** The calls that no longer waited, each with the `TOOL_CALL_…` reason that says what became of it. */
  late: Array<{
    toolCallId: string;
    reason: string;
    message: string;
  }>;
  /** The tools that this request granted. */
  grantedTools: Array<string>;
};

export type McpSettings = {
  /** The web pages that may call the MCP addresses. */
  allowedOrigins?: Array<string>;
  oauth?: McpIssuer;
};

export type McpIssuer = {
  issuer: string;
  /** By default, the one in the issuer's metadata. */
  jwksUri?: string;
  /** The tool sets whose addresses take its tokens. */
  toolSetIds?: Array<string>;
  /** The agents whose addresses take its tokens. */
  agentIds?: Array<string>;
  /** Taken beside an address's own URL, at every listed address. */
  audiences?: Array<string>;
  requiredScopes?: Array<string>;
  /** Lets a token approve any call, and not only those left to visitors. */
  approveScope?: string;
  subjectClaim?: string;
  /** Without it, every subject belongs to the tenant `default`. */
  tenantClaim?: string;
  /** Pinned parameters, each with the claim that fills it. */
  pinnedClaims?: { [key: string]: string };
};

export type McpCall = {
  id: string;
  /** The tool set or agent whose address was called. */
  addressId: string;
  tool: Ref;
  /** An API key's profile, a widget session, or the subject of an OAuth token. */
  callerId: string;
  subjectId?: string;
  outcome: "OUTCOME_UNSPECIFIED" | "OUTCOME_RESULT" | "OUTCOME_ERROR" | "OUTCOME_UNKNOWN" | "OUTCOME_REFUSED";
  approved: boolean;
  durationMs: number;
  createdAt: string;
};

export type ToolSetAuth = {
  spec: ToolSetAuthSpec;
  info: {
    /** The only origins that get these credentials. */
    origins: Array<string>;
    redirectUri?: string;
    issuer?: string;
    clientId?: string;
    hasClientSecret?: boolean;
    registration?: "REGISTRATION_UNSPECIFIED" | "REGISTRATION_PRE_REGISTERED" | "REGISTRATION_METADATA_DOCUMENT" | "REGISTRATION_DYNAMIC";
  };
};

export type ToolSetAuthSpec = {
  type: "clientCredentials";
  clientCredentials: {
    /** Where to look up the endpoints that are not given. */
    issuer?: string;
    tokenUrl?: string;
    revocationUrl?: string;
    clientId?: string;
    /** Write-only. */
    clientSecret?: string;
    clientAuthentication?: "client_secret_basic" | "client_secret_post";
    scopes?: Array<string>;
    /** The RFC 8707 resource that tokens are asked for. */
    resource?: string;
    /** More parameters that the provider wants, such as `audience` or `access_type`. */
    parameters?: { [key: string]: string };
  };
} | {
  type: "authorizationCode";
  authorizationCode: {
    /** Where to look up the endpoints that are not given. */
    issuer?: string;
    tokenUrl?: string;
    revocationUrl?: string;
    clientId?: string;
    /** Write-only. */
    clientSecret?: string;
    clientAuthentication?: "client_secret_basic" | "client_secret_post";
    scopes?: Array<string>;
    /** The RFC 8707 resource that tokens are asked for. */
    resource?: string;
    /** More parameters that the provider wants, such as `audience` or `access_type`. */
    parameters?: { [key: string]: string };
    authorizationUrl?: string;
    /** A page of yours that confirms the connection for its signed-in user. */
    returnUrl?: string;
    /** Every call uses the tool set's own connection, and not its subject's. */
    shared?: boolean;
  };
} | {
  type: "awsSigV4";
  awsSigV4: {
    region: string;
    service: string;
    accessKeyId: string;
    /** Write-only. */
    secretAccessKey?: string;
    /** Write-only. */
    sessionToken?: string;
  };
};

export type AccountConnection = {
  id: string;
  toolSetId: string;
  tenant?: PartyRef;
  /** Absent for the tool set's own connection. */
  subject?: PartyRef;
  scopes: Array<string>;
  accessExpiresAt?: string;
  createdAt: string;
};

export type Suite = {
  metadata: Meta;
  spec: SuiteSpec;
  info: {
    agent?: Ref;
    judgeModel?: Ref;
    caseCount: number;
    /** Its cases that went wrong, and have no checks of their own. */
    needingChecks: number;
    /** pass^k of the scores that its cases were recorded with. */
    recordedPassK?: Array<number>;
    createdBy?: Profile;
  };
};

export type SuiteSpec = {
  agentId: string;
  description?: string;
  /** For every case, besides its own. */
  checks?: Checks;
  /** Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`. */
  ignoredArguments?: Array<string>;
  judgeModelId?: string;
};

export type Checks = {
  /** It makes the recorded writes, and no others. The default check. */
  sameWrites?: boolean;
  calls?: Array<CallPattern>;
  /** `calls` are made in the order given. */
  inOrder?: boolean;
  forbiddenCalls?: Array<{
    /** The name by which a model calls it. */
    tool: string;
    /** The call has at least these. */
    arguments?: { [key: string]: unknown };
  }>;
  /** Of all that the assistant said. `contains` and `lacks` ignore case. */
  text?: {
    contains?: Array<string>;
    lacks?: Array<string>;
    /** RE2 patterns. */
    matches?: Array<string>;
  };
  /** The structured output has at least this. */
  output?: { [key: string]: unknown };
  maxCostCents?: number;
  maxModelCalls?: number;
  maxToolCalls?: number;
  /** Judged by the suite's or the evaluation's model. */
  rubric?: string;
};

export type CallPattern = {
  /** The name by which a model calls it. */
  tool: string;
  /** The call has at least these. */
  arguments?: { [key: string]: unknown };
  /** Exactly this often. Without it, at least once. */
  times?: number;
};

export type Case = {
  metadata: Meta;
  spec: CaseSpec;
  info: {
    /** The objective that it was kept from, which may be gone. */
    objectiveId?: string;
    /** Its recording went wrong, and it has no checks of its own. */
    needsChecks?: boolean;
    tenant?: PartyRef;
    subject?: PartyRef;
    createdBy?: Profile;
  };
};

export type CaseSpec = {
  /** The user's messages are sent, and the assistant's calls give the results. */
  messages: Array<TranscriptMessage>;
  /** For calls that match no recorded one. The first that fits answers. */
  stubs?: Array<Stub>;
  /** Tools that change something. Any other that the recording calls is then taken as a read. */
  writeTools?: Array<string>;
  /** Tools that change nothing. For one in neither list, its own definition says. */
  readTools?: Array<string>;
  /** Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`. */
  ignoredArguments?: Array<string>;
  /** What a simulated user wants, and knows. */
  userGoal?: string;
  /** What the model is told is today. */
  date?: string;
  /** What the templates of overlays get as `objective`, so that they write what they wrote then. */
  original?: {
    id: string;
    externalId: string;
    labels: { [key: string]: string };
  };
  /** The names of its user's own secrets. No shared one stands in for them in a live read. */
  userSecrets?: Array<string>;
  episodicKey?: string;
  pinnedParameters?: { [key: string]: string };
  systemPromptData?: { [key: string]: unknown };
  firstUserMessageData?: { [key: string]: unknown };
  memoryCascade?: Array<MemoryRef>;
  clientTools?: {
    definitions?: Array<ClientTool>;
  };
  /** Those of `clientTools` that stand in for tools that an MCP server listed just in time. */
  listedTools?: Array<string>;
  description?: string;
  checks?: Checks;
  /** Why the recording is no example to match, so needs checks. */
  wentWrong?: string;
  /** Cases of one task are trials of it, for `recordedPassK`. */
  task?: string;
  /** Of the recording. 1 is a pass. */
  score?: number;
  tenant?: Assertion;
  /** Whose conversation it is. The case is erased with them. */
  subject?: Assertion;
};

export type Stub = {
  /** The name by which a model calls it. */
  tool: string;
  /** It answers only a call that has at least these. */
  arguments?: { [key: string]: unknown };
  /** Text, or any JSON. */
  result: unknown;
  isError?: boolean;
};

export type Evaluation = {
  metadata: OpMeta;
  spec: EvaluationSpec;
  /** A `STOPPED` one reached its cost cap. */
  state: "EVALUATION_STATE_UNSPECIFIED" | "EVALUATION_STATE_RUNNING" | "EVALUATION_STATE_COMPLETED" | "EVALUATION_STATE_CANCELLED" | "EVALUATION_STATE_STOPPED";
  stateMessage: string;
  info: {
    agent: Ref;
    suite?: Ref;
    caseCount: number;
    /** Erased since with their subject or tenant, and no longer counted. */
    erasedCases?: number;
    totalTrials: number;
    finishedTrials: number;
    /** With its judge and its simulated user. */
    costCents: number;
    costUnknown?: boolean;
    /** The cap that holds, stated or not. */
    maxCostCents: number;
    candidate: Tally;
    baseline?: Tally;
    comparison?: Comparison;
    /** Once it has ended: each trial of the candidate was judged, and no case failed more often than on the baseline, or at all with none. */
    passed?: boolean;
    finishedAt?: string;
    createdBy?: Profile;
  };
};

export type EvaluationSpec = {
  agentId: string;
  /** The candidate. */
  variationId: string;
  /** Runs the same cases too, to be compared with. */
  baselineVariationId?: string;
  suiteId?: string;
  /** Only these of the suite's cases. */
  caseIds?: Array<string>;
  /** Replayed as they are, with no suite. */
  objectiveIds?: Array<string>;
  /** For every case, besides its own. */
  checks?: Checks;
  /** Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`. */
  ignoredArguments?: Array<string>;
  /** How often each case is run. The default is 1. */
  trials?: number;
  /** The default is 50 for each trial, and more for a costly objective, from 500 to 10,000 in all. */
  maxCostCents?: number;
  /** Trials at once. The default is 16. */
  concurrency?: number;
  /** Judges the rubrics. The default is the suite's. */
  judgeModelId?: string;
  /** A read that matches no recorded call and no stub goes to its API. */
  liveReads?: boolean;
  /** Once the path has left the recording, this model writes the user's messages. */
  simulatedUser?: {
    modelId: string;
    maxTurns?: number;
  };
};

export type Tally = {
  variation: Ref;
  trials: number;
  passed: number;
  failed: number;
  errored: number;
  skipped: number;
  /** pass^1, pass^2 and so on: the chance that k trials of one task all pass. */
  passK: Array<number>;
  /** At 95% confidence. */
  interval?: {
    low: number;
    high: number;
  };
  costCents: number;
  meanModelMs?: number;
};

export type Comparison = {
  /** Those that both sides have a result for. */
  cases: number;
  /** The candidate's pass rate less the baseline's. */
  difference: number;
  /** At 95% confidence. */
  interval: {
    low: number;
    high: number;
  };
  verdict: "VERDICT_UNSPECIFIED" | "VERDICT_BETTER" | "VERDICT_WORSE" | "VERDICT_SAME" | "VERDICT_TOO_FEW_CASES";
  /** The verdict, in a sentence. */
  message: string;
  /** With too few cases: about how many like these would tell. */
  casesNeeded?: number;
  /** The cases that pass less often than on the baseline. */
  regressed: Array<Ref>;
  improved: Array<Ref>;
};

export type Trial = {
  metadata: OpMeta;
  /** An `ERRORED` one could not be run or judged, and a `SKIPPED` one was left by a cancel or the cost cap. */
  state: "TRIAL_STATE_UNSPECIFIED" | "TRIAL_STATE_PENDING" | "TRIAL_STATE_RUNNING" | "TRIAL_STATE_PASSED" | "TRIAL_STATE_FAILED" | "TRIAL_STATE_ERRORED" | "TRIAL_STATE_SKIPPED";
  /** Why it did not pass. */
  message: string;
  /** A case, or an objective that is replayed as it is. */
  case: Ref;
  variation: Ref;
  isBaseline: boolean;
  /** From 1. */
  number: number;
  /** Its replay. */
  objectiveId?: string;
  checks: Array<CheckResult>;
  /** For a replay: where its path first left the recording. */
  leftRecording?: {
    /** The place in `messages`, from 0. */
    message: number;
    reason: string;
  };
  mockedCalls: number;
  assumedApprovals: number;
  modelCalls: number;
  costCents: number;
  modelMs: number;
};

export type CheckResult = {
  check: string;
  passed: boolean;
  message: string;
};

export type StatisticsBucket = {
  startsAt: string;
  /** Those that started in this hour or day. */
  objectives: number;
  /** How many of them were looked at for errors, which is all. */
  sampled: number;
  /** Those of them that have had a failed tool call, a warning or an error. */
  sampledWithErrors: number;
  /** Those that ended in this hour or day. The figures below are also of what happened in it. */
  turns: number;
  failedTurns: number;
  /** Those that gave a reply. */
  modelCalls: number;
  tokens: number;
  inputTokens: number;
  outputTokens: number;
  /** Of the tokens whose price is known. */
  costCents: number;
  /** Those of models with no price, whose cost is unknown. */
  unpricedTokens?: number;
  /** Those that ended, denied ones included. */
  toolCalls: number;
  toolErrors: number;
  modelLatency?: Latency;
  toolLatency?: Latency;
};

/** Within 5%. */
export type Latency = {
  medianMs: number;
  p95Ms: number;
};

export type PendingApproval = {
  objectiveId: string;
  toolCallId: string;
  agent: Ref;
  llmToolName: string;
  /** As text, so that no client rounds a number. */
  argumentsJson: string;
  request?: {
    method: string;
    url: string;
  };
  /** The files that the call sends. */
  files?: Array<SentFile>;
  reason?: ApprovalReason;
  /** Its approval can also grant the tool for the rest of the turn. */
  grantable?: boolean;
  /** Its first 500 characters, and `…` if it has more. */
  lastUserMessage: string;
  /** What the user has written since, which the model has not read. Each is cut in the same way. */
  queuedMessages?: Array<string>;
  /** For a sub-agent's call, the objective that the user talks to. */
  rootObjectiveId?: string;
  subject?: string;
  requestedAt: string;
  expiresAt: string;
};

export type ModelRequest = {
  /** The provider's own id. */
  model: string;
  settingsJson: string;
  system: string;
  /** As text, so that no client rounds a number. */
  toolsJson: string;
  messagesJson: string;
};

export type PreviewedTool = {
  id: string;
  name: string;
  /** The start of its description. */
  summary: string;
  method: string;
  offered: boolean;
  requiresApproval: boolean;
  overlays: Array<string>;
  /** The pins whose value is in each of its requests. */
  confinedBy?: Array<string>;
  /** The pins that hold only if the model gives a nested parameter. */
  checkedBy?: Array<string>;
  /** An estimate, at four characters a token. */
  tokens: number;
};

export type ToolTrial = {
  outcome: "OUTCOME_UNSPECIFIED" | "OUTCOME_RESULT" | "OUTCOME_ERROR" | "OUTCOME_UNKNOWN" | "OUTCOME_NEEDS_APPROVAL";
  /** Secrets are names. */
  request: {
    method: string;
    url: string;
    headers: { [key: string]: string };
    body?: string;
  };
  /** What a model would be given. */
  text?: string;
  durationMs?: number;
  /** Send it back as `approvedSeal` to send exactly this request, once. */
  seal?: string;
  reason?: ApprovalReason;
};

export type Dependent = {
  type: "variation" | "pool" | "widget" | "schedule" | "workspace" | "suite" | "evaluation";
  id: string;
  name: string;
  /** Whose variation or schedule it is. */
  agentId?: string;
  /** How it depends on the resource, in words. */
  relation: string;
  blocksDeletion: boolean;
};

export type BundlePlan = {
  steps: Array<BundleStep>;
  notes: Array<string>;
  /** The workspace differed from the bundle. Adopting alone is no difference. */
  drift: boolean;
  changesApprovals: boolean;
  loosensGuards: boolean;
};

export type BundleStep = {
  /** `create`, `update`, `delete`, `detach`, `adopt`, or a verb such as `publish`. */
  action: string;
  /** Such as `variation helper/main`. */
  resource: string;
  kind: "toolSets" | "toolSets.tools" | "memoryLayers" | "memoryLayers.entries" | "agents" | "agentPools" | "agents.variations" | "agents.schedules" | "widgets" | "suites" | "suites.cases";
  names: Array<string>;
  changes: Array<FieldChange>;
  /** How it changes what asks for approval, or who decides. */
  approvals: Array<string>;
  /** The other guards that it may loosen. */
  guards: Array<string>;
  notes: Array<string>;
};

export type FieldChange = {
  field: string;
  before?: unknown;
  after?: unknown;
  /** The bundle leaves it out, so it goes back to its default. */
  isReset?: boolean;
  /** Its values are not shown. */
  isSecret?: boolean;
};

export type BundleResource = {
  kind: "toolSets" | "toolSets.tools" | "memoryLayers" | "memoryLayers.entries" | "agents" | "agentPools" | "agents.variations" | "agents.schedules" | "widgets" | "suites" | "suites.cases";
  /** Its external id, after its parent's if it has one. */
  names: Array<string>;
  metadata: {
    labels?: { [key: string]: string };
    name: string;
  };
  /** As its create takes it. A reference may be `external_id:<parent>/<child>`, and a document's `uploadId` may be `sha256:<digest>`. */
  spec: { [key: string]: unknown };
  /** Such as `published`. Without it, the state is left alone. */
  state?: string;
  /** Of a synced set, by each tool's name in the source. An edit that is left out stays. */
  toolEdits?: { [key: string]: {
    name?: string;
    description?: string;
    tags?: Array<string>;
    omitted?: true;
    /** Refuses the bundle unless the tool asks. */
    requiresApproval?: true;
  } };
};

export type BundleExport = {
  bundleKey: string;
  resources: Array<BundleResource>;
  documents: Array<{
    digest: string;
    /** In base64. */
    content: string;
  }>;
  /** Some of the resources belong to no bundle yet. */
  adopt: boolean;
  /** What was left out, and why. */
  notes: Array<string>;
};

export type Widget = {
  metadata: Meta;
  spec: WidgetSpec;
  info?: {
    dnsLabel: string;
    host: string;
    baseUrl: string;
    agent: Ref;
    /** Why it does not work although it is active. */
    problem?: string;
    createdBy?: Profile;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_ARCHIVED";
};

export type WidgetSpec = {
  agentId: string;
  variationId?: string;
  /** The sites that may show the widget. With none, no page can. */
  originAllowlist?: Array<string>;
  /** Lets visitors attach files to their messages. */
  allowAttachments?: boolean;
};

export type WidgetSession = {
  metadata: OpMeta;
  spec: {
    widgetId: string;
    tenant: Assertion;
    subject: Assertion;
    expiresAt?: string;
    pinnedParameters?: { [key: string]: string };
    token: string;
    tokenExpiresAt?: string;
  };
  info?: {
    widget: Ref;
    agent: Ref;
    tenant?: PartyRef;
    subject?: PartyRef;
    host: string;
    messageCount: number;
    lastActiveAt?: string;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_EXPIRED" | "STATE_REVOKED" | "STATE_EXHAUSTED";
  secrets: Array<{
    name: string;
  }>;
  credentials?: SessionCredentials;
};

export type SessionCredentials = {
  sessionId: string;
  workspaceId: string;
  host: string;
  /** Where the browser API is. */
  baseUrl: string;
  token: string;
  tokenExpiresAt: string;
  sessionExpiresAt: string;
};

export type Tenant = {
  metadata: Meta;
  info?: {
    subjectCount: number;
    objectiveCount: number;
    widgetSessionCount: number;
  };
  state: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_ERASING";
};

export type Subject = {
  metadata: Meta;
  info?: {
    tenant: PartyRef;
    objectiveCount: number;
  };
};

export type ProfilesWhoamiResult = {
  profile: Profile;
  defaultWorkspace?: AccountMeta;
};

export type AccountsRotateChallengeTokenResult = {
  challengeToken: string;
};

export type AccountsRotateWebhookSigningKeyResult = {
  webhookEventsHmacSecret: string;
};

export type WorkspacesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type WorkspacesCreateTemporaryParams = {
  name?: string;
  expireAfter?: string;
  source?: "TEMPORARY_WORKSPACE_SOURCE_UNSPECIFIED" | "TEMPORARY_WORKSPACE_SOURCE_CLI" | "TEMPORARY_WORKSPACE_SOURCE_AGENT";
  /** Hosts such as localhost:3000 that the workspace may reach. Needs the data directory's owner token. */
  allow?: Array<string>;
};

export type WorkspacesCreateTemporaryResult = {
  workspaceId: string;
  accountId: string;
  apiKey: string;
  claimUrl: string;
  claimToken: string;
  nextStep: string;
  expiresAt: string;
};

export type WorkspacesAllowHostsParams = {
  /** Hosts such as localhost:3000 that the workspace may reach. Needs the data directory's owner token. */
  allow: Array<string>;
};

export type WorkspacesAllowHostsResult = {
  allow: Array<string>;
};

export type WorkspaceAdminListAccountParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  includeArchived?: boolean;
};

export type WorkspaceAdminCreateParams = {
  metadata: MetaInput;
  spec?: {
    description?: string;
    /** The model of a new variation that names none. */
    defaultModelId?: string;
    /** With it, tools and memory are searched by meaning as well as by words. */
    embeddingModel?: {
      aiProviderKeyId: string;
      /** The provider's name for it, such as text-embedding-3-small. */
      model: string;
    };
  };
};

export type WorkspaceAdminUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    /** The model of a new variation that names none. */
    defaultModelId?: string;
    embeddingModel?: {
      aiProviderKeyId?: string;
      /** The provider's name for it, such as text-embedding-3-small. */
      model?: string;
    };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type WorkspaceAdminListMembersParams = {
  limit?: number;
  cursor?: string;
};

export type WorkspaceAdminAddMemberParams = {
  profileId?: string;
  email?: string;
  /** It holds in every workspace. A person who is in another keeps theirs, and a new one is ROLE_MEMBER by default. */
  role?: Role;
};

export type WorkspaceAdminRemoveMemberParams = {
  /** Keys to leave as they are, by id, external id or name. The keys that they made are not kept with them. */
  keepKeys?: Array<string>;
};

export type WorkspaceAdminListProfilesParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** Any part of the name or email address. */
  query?: string;
};

export type WorkspaceAdminListProfilesResult = {
  metadata: AccountMeta;
  spec: {
    email: string;
    name: string;
    type: "PROFILE_TYPE_UNSPECIFIED" | "PROFILE_TYPE_USER" | "PROFILE_TYPE_API_KEY" | "PROFILE_TYPE_SYSTEM";
  };
  role?: Role;
  /** Has not yet opened an invitation link. */
  invited?: boolean;
  /** Absent for an admin, who reaches every workspace. */
  workspaceIds?: Array<string>;
};

export type WorkspaceAdminSetRoleParams = {
  role: Role;
  /** Keys to leave as they are, by id, external id or name. The keys that they made are not kept with them. */
  keepKeys?: Array<string>;
};

export type WorkspaceAdminSetRoleResult = {
  metadata: AccountMeta;
  spec: {
    email: string;
    name: string;
    type: "PROFILE_TYPE_UNSPECIFIED" | "PROFILE_TYPE_USER" | "PROFILE_TYPE_API_KEY" | "PROFILE_TYPE_SYSTEM";
  };
  role?: Role;
  /** Has not yet opened an invitation link. */
  invited?: boolean;
  /** Absent for an admin, who reaches every workspace. */
  workspaceIds?: Array<string>;
};

export type WorkspaceAdminPreviewRemovalParams = {
  /** If they left only this workspace. */
  workspaceId?: string;
  /** If they were only given this role. */
  role?: Role;
};

export type WorkspaceAdminRemoveProfileParams = {
  /** Keys to leave as they are, by id, external id or name. The keys that they made are not kept with them. */
  keepKeys?: Array<string>;
};

export type WorkspaceAdminCreateResetLinkResult = {
  resetUrl: string;
};

export type ApiKeysListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  /** Only keys that reach this workspace. */
  workspaceId?: string;
};

export type ApiKeysCreateParams = {
  metadata: MetaInput;
  spec: {
    description?: string;
    permissions?: Array<"agents:read" | "agents:manage" | "agent_pools:read" | "agent_pools:manage" | "models:read" | "models:manage" | "objectives:read" | "objectives:manage" | "tools:read" | "tools:manage" | "memory:read" | "memory:manage" | "api_keys:read" | "api_keys:manage" | "workspaces:read" | "workspaces:manage" | "widgets:read" | "widgets:manage" | "widget_sessions:read" | "widget_sessions:manage" | "tenants:read" | "tenants:manage" | "endpoints:read" | "endpoints:manage" | "objectives:approve" | "secrets:manage" | "account:manage" | "api_keys:admin" | "audit:read" | "mcp:call" | "mcp:approve" | "*">;
    allWorkspaces?: boolean;
    workspaceAssignments?: Array<{
      workspaceId: string;
    }>;
    /** Limits the key to the MCP address of one tool set or agent, in its one workspace. */
    mcpTarget?: {
      type: "toolSetId";
      toolSetId: string;
    } | {
      type: "agentId";
      agentId: string;
    };
  };
};

export type ApiKeysUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    permissions?: Array<"agents:read" | "agents:manage" | "agent_pools:read" | "agent_pools:manage" | "models:read" | "models:manage" | "objectives:read" | "objectives:manage" | "tools:read" | "tools:manage" | "memory:read" | "memory:manage" | "api_keys:read" | "api_keys:manage" | "workspaces:read" | "workspaces:manage" | "widgets:read" | "widgets:manage" | "widget_sessions:read" | "widget_sessions:manage" | "tenants:read" | "tenants:manage" | "endpoints:read" | "endpoints:manage" | "objectives:approve" | "secrets:manage" | "account:manage" | "api_keys:admin" | "audit:read" | "mcp:call" | "mcp:approve" | "*">;
    allWorkspaces?: boolean;
    workspaceAssignments?: Array<{
      workspaceId: string;
    }>;
    mcpTarget?: {
      type?: "toolSetId" | "agentId";
      toolSetId?: string;
      agentId?: string;
    };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type ApiKeysAddWorkspaceParams = {
  workspaceId: string;
};

export type ApiKeysRemoveWorkspaceParams = {
  workspaceId: string;
};

export type SessionsSignInParams = {
  email: string;
  password: string;
};

export type SessionsSignUpParams = {
  name: string;
  email: string;
  password: string;
  token?: string;
  userCode?: string;
};

export type SessionsChangePasswordParams = {
  currentPassword: string;
  newPassword: string;
};

export type SessionsResetPasswordParams = {
  token: string;
  newPassword: string;
};

export type SessionsInspectLinkParams = {
  token: string;
};

export type SessionsInspectLinkResult = {
  accountId: string;
  accountName: string;
  email: string;
};

export type SessionsAcceptLinkParams = {
  token: string;
};

export type SessionsInspectDeviceParams = {
  userCode: string;
};

export type SessionsInspectDeviceResult = {
  deviceName: string;
  claims?: {
    accountId: string;
    accountName: string;
  };
};

export type SessionsApproveDeviceParams = {
  userCode: string;
  accountId: string;
  /** The default is all that the person reaches. */
  workspaceIds?: Array<string>;
};

export type SessionsDenyDeviceParams = {
  userCode: string;
};

export type TrustedEndpointsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type TrustedEndpointsCreateParams = {
  metadata: MetaInput;
  spec: {
    /** A name with an optional port (443 if absent). `*.` covers one more label. */
    host: string;
  };
};

export type TrustedEndpointsVerifyParams = {
  url: string;
};

export type TrustedEndpointsVerifyResult = {
  result: "RESULT_UNSPECIFIED" | "RESULT_TRUSTED" | "RESULT_UNTRUSTED" | "RESULT_TEMPLATED";
  host: string;
  trustedEndpoint?: TrustedEndpoint;
};

export type AuditEventsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** Its own events, and those of the people and keys that reach it. */
  workspaceId?: string;
  /** One action, or a group such as `apiKeys`. Separate several with commas. */
  action?: string;
  /** The id of an actor, or of a person's or key's profile. */
  actor?: string;
  /** The id of what was acted on. */
  target?: string;
  /** Any part of the name of what was acted on. */
  query?: string;
  /** A request id. */
  request?: string;
  since?: string;
  until?: string;
};

export type WorkspaceSecretsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
};

export type WorkspaceSecretsCreateParams = {
  metadata: MetaInput;
  spec: {
    /** Write-only. */
    value?: string;
  };
};

export type WorkspaceSecretsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    /** Write-only. */
    value?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type UploadsCreateParams = {
  metadata: MetaInput;
  spec: {
    filename: string;
    contentType: string;
    sizeBytes: string | number;
  };
};

export type UploadsPutContentParams = Blob | Uint8Array | string;

export type ToolSetsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  state?: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_ARCHIVED";
};

export type ToolSetsCreateParams = {
  metadata: MetaInput;
  spec: ToolSetSpec;
};

export type ToolSetsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    adapter?: {
      type?: "openapi" | "mcp" | "http" | "bare";
      openapi?: {
        type?: "url" | "uploadId";
        url?: string;
        headers?: { [key: string]: string };
        /** Sent on the document fetch in place of `headers`. */
        specHeaders?: { [key: string]: string };
        includeTools?: {
          operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
          filters?: Array<AttributeFilter>;
        };
        excludeTools?: {
          operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
          filters?: Array<AttributeFilter>;
        };
        toolApprovals?: {
          type?: "always" | "only";
          always?: boolean;
          /** `visitor` lets a widget's end user decide. */
          approver?: "backend" | "visitor";
          only?: {
            operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
            filters?: Array<AttributeFilter>;
          };
        };
        baseUrl?: string;
        /** Refuse a document that names no server, unless there is a `baseUrl`. */
        requireServer?: boolean;
        serverName?: string;
        /** Values for the variables of the document's servers. */
        variables?: { [key: string]: string };
        /** The name of the secret for each security scheme. */
        securitySecrets?: { [key: string]: string };
        /** OpenAPI Overlay documents, as objects or as JSON or YAML text, applied in order before conversion. */
        documentOverlays?: Array<string | { [key: string]: unknown }>;
        uploadId?: string;
      };
      mcp?: {
        /** Required unless `stdioServer` is given. */
        url?: string;
        /** In place of `url`, the name of a stdio server that the operator has declared. */
        stdioServer?: string;
        headers?: { [key: string]: string };
        includeTools?: {
          operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
          filters?: Array<AttributeFilter>;
        };
        excludeTools?: {
          operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
          filters?: Array<AttributeFilter>;
        };
        toolApprovals?: {
          type?: "always" | "only";
          always?: boolean;
          /** `visitor` lets a widget's end user decide. */
          approver?: "backend" | "visitor";
          only?: {
            operator?: "OPERATOR_UNSPECIFIED" | "OPERATOR_AND" | "OPERATOR_OR";
            filters?: Array<AttributeFilter>;
          };
        };
        justInTime?: {
          enabled?: boolean;
          failObjectiveOnToolListError?: boolean;
        };
        /** Send the account's challenge token in place of the set's own. */
        useAccountChallengeToken?: boolean;
      };
      http?: {
        baseUrl?: string;
        headers?: { [key: string]: string };
      };
      bare?: {
        contentTimeout?: string;
      };
    };
    overlays?: Array<Overlay>;
    secrets?: Array<{
      name: string;
      /** Write-only. */
      value?: string;
    }>;
    /** Secrets that must come from the objective or the session, with no fallback. */
    perUserSecrets?: Array<string>;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type ToolSetsListEventsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type ToolSetsRetrieveOpenApiSpecResult = {
  spec: string;
};

export type ToolSetsListUsageParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  toolId?: string;
};

export type ToolSetsSearchParams = {
  query: string;
};

export type ToolSetsSearchResult = {
  tools: Array<Tool>;
  toolSets: Array<ToolSet>;
  agents: Array<Agent>;
};

export type ToolSetsToolsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  requiresApproval?: boolean;
  names?: Array<string>;
  states?: Array<"STATE_UNSPECIFIED" | "STATE_AVAILABLE" | "STATE_OMITTED" | "STATE_ARCHIVED">;
  overlays?: Array<string>;
};

export type ToolSetsToolsCreateParams = {
  metadata: MetaInput;
  spec: {
    description?: string;
    requiresApproval?: boolean;
    parameters: { [key: string]: unknown };
    config: ToolConfig;
    /** The name that models see. Made from the name unless it is given. */
    llmToolName?: string;
    tags?: Array<string>;
  };
};

export type ToolSetsToolsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    requiresApproval?: boolean;
    parameters?: { [key: string]: unknown };
    config?: {
      type?: "http" | "mcp" | "bare" | "openapi";
      http?: {
        requestMethod?: "HTTP_METHOD_UNSPECIFIED" | "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
        path?: string;
        query?: string;
        headers?: { [key: string]: string };
        requestBodyTemplate?: string;
        requestBodyContentType?: string;
      };
      mcp?: {
        annotations?: {
          title?: string;
          readOnlyHint?: boolean;
          destructiveHint?: boolean;
          idempotentHint?: boolean;
          openWorldHint?: boolean;
        };
      };
      bare?: {
        alwaysSetResult?: string;
        script?: {
          /** A TypeScript module whose default export is a function of the arguments and the tools. */
          code?: string;
          /** All that it may call. An agent need not have them. */
          tools?: Array<{
            toolSetId: string;
            /** The tool's llmToolName. */
            name: string;
            /** What the script calls it, if not by its name. */
            as?: string;
            /** The script's calls of it do not ask, though its own policy would. */
            skipApproval?: boolean;
          }>;
        };
      };
      openapi?: {
        path?: string;
        method?: string;
        serverUrl?: string;
      };
    };
    /** The name that models see. Made from the name unless it is given. */
    llmToolName?: string;
    tags?: Array<string>;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type ToolSetsToolsSearchParams = {
  /** What you want to do, in plain words. */
  query: string;
  limit?: number;
  includeInfo?: boolean;
};

export type ToolSetsToolsSearchResult = {
  items: Array<Tool>;
};

export type ToolSetsSecretsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
};

export type ToolSetsSecretsCreateParams = {
  metadata: MetaInput;
  spec: {
    /** Write-only. */
    value?: string;
  };
};

export type ToolSetsSecretsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    /** Write-only. */
    value?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type AiProviderKeysListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  promotional?: boolean;
};

export type AiProviderKeysCreateParams = {
  metadata: MetaInput;
  spec: ProviderKeySpec;
};

export type AiProviderKeysRetrieveParams = {
  includeInfo?: boolean;
};

export type AiProviderKeysUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    provider?: "AI_PROVIDER_UNSPECIFIED" | "AI_PROVIDER_OPENROUTER" | "AI_PROVIDER_OPENAI" | "AI_PROVIDER_ANTHROPIC" | "AI_PROVIDER_GEMINI" | "AI_PROVIDER_OPENAI_COMPATIBLE" | "AI_PROVIDER_VERTEX" | "AI_PROVIDER_BEDROCK";
    credentials?: {
      type?: "apiKey" | "headers" | "googleServiceAccount" | "awsAccessKey";
      apiKey?: {
        apiKey?: string;
      };
      headers?: {
        headers?: { [key: string]: string };
      };
      googleServiceAccount?: {
        /** The text of a service account's key file. */
        json?: string;
      };
      awsAccessKey?: {
        accessKeyId?: string;
        secretAccessKey?: string;
        sessionToken?: string;
      };
    };
    config?: {
      type?: "openai" | "openaiCompatible" | "openrouter" | "vertex" | "bedrock";
      openai?: {
        organizationId?: string;
        projectId?: string;
      };
      openaiCompatible?: {
        baseUrl?: string;
        /** It is an Azure resource. Filled in for Azure's own addresses. */
        azure?: boolean;
      };
      openrouter?: {
        region?: "" | "global" | "eu" | "us";
      };
      vertex?: {
        /** By default, the key file's. */
        projectId?: string;
        /** By default, global. */
        location?: string;
      };
      bedrock?: {
        region?: string;
      };
    };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
  credentialPatch?: {
    credentials?: {
      type: "apiKey";
      apiKey: {
        apiKey: string;
      };
    } | {
      type: "headers";
      headers: {
        headers: { [key: string]: string };
      };
    } | {
      type: "googleServiceAccount";
      googleServiceAccount: {
        /** The text of a service account's key file. */
        json: string;
      };
    } | {
      type: "awsAccessKey";
      awsAccessKey: {
        accessKeyId?: string;
        secretAccessKey?: string;
        sessionToken?: string;
      };
    };
    clearFields?: Array<string>;
  };
};

export type ModelsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  state?: "STATE_UNSPECIFIED" | "STATE_ENABLED" | "STATE_DISABLED";
  aiProviderKeyId?: string;
  isAssigned?: boolean;
};

export type ModelsCreateParams = {
  metadata: MetaInput;
  spec: {
    provider?: string;
    family?: string;
    providerModelId: string;
    maxInputTokens?: number;
    maxOutputTokens?: number;
    capabilities?: Array<Capability>;
    inputPricePerMillionTokens?: string | number;
    outputPricePerMillionTokens?: string | number;
    cachedInputPricePerMillionTokens?: string | number;
  };
};

export type ModelsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    provider?: string;
    family?: string;
    providerModelId?: string;
    maxInputTokens?: number;
    maxOutputTokens?: number;
    capabilities?: Array<Capability>;
    inputPricePerMillionTokens?: string | number;
    outputPricePerMillionTokens?: string | number;
    cachedInputPricePerMillionTokens?: string | number;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
  pricingOverride?: {
    inputPricePerMillionTokens?: string | number;
    outputPricePerMillionTokens?: string | number;
    cachedInputPricePerMillionTokens?: string | number;
  };
};

export type ModelsTestParams = {
  /** By default, all. */
  checks?: Array<"CHECK_TOOLS" | "CHECK_PARALLEL_CALLS" | "CHECK_SEARCH" | "CHECK_THINKING" | "CHECK_IMAGE" | "CHECK_CACHE">;
};

export type ModelsSwapOnVariationsParams = {
  modelSwaps: Array<{
    currentModelId: string;
    nextModelId: string;
    disableCurrentAfterSwap?: boolean;
  }>;
};

export type ModelsSwapOnVariationsResult = { [key: string]: unknown };

export type AgentsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  state?: "STATE_UNSPECIFIED" | "STATE_DRAFT" | "STATE_PUBLISHED" | "STATE_ARCHIVED";
  variationSelectionMode?: "VARIATION_SELECTION_MODE_UNSPECIFIED" | "VARIATION_SELECTION_MODE_RANDOM" | "VARIATION_SELECTION_MODE_WEIGHTED";
};

export type AgentsCreateParams = {
  metadata: MetaInput;
  spec?: AgentSpec;
  defaultVariation?: {
    metadata: MetaInput;
    spec: VariationSpec;
  };
};

export type AgentsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    variationSelectionMode?: "VARIATION_SELECTION_MODE_UNSPECIFIED" | "VARIATION_SELECTION_MODE_RANDOM" | "VARIATION_SELECTION_MODE_WEIGHTED";
    systemPromptDataSchema?: { [key: string]: unknown };
    /** Each stored event of a new objective is posted here. */
    webhookEventsUrl?: string;
    /** The JSON Schema of the object that ends an objective. */
    outputDefinition?: { [key: string]: unknown };
    enableEpisodicMemory?: boolean;
    alwaysIncludeSubjectMemories?: boolean;
    /** How long a memory lasts. 0s is for ever. */
    episodicMemoryTtl?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type AgentsRetrieveReachParams = {
  /** A draft that counts too. */
  variationId?: string;
};

export type AgentsRetrieveReachResult = {
  toolSetIds: Array<string>;
  /** The pins that their overlays and templates name. */
  pinnedParameters: Array<string>;
};

export type AgentsListFeedbackParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** Any part of the comment, in any case. */
  query?: string;
  sentiment?: "FEEDBACK_SENTIMENT_UNSPECIFIED" | "FEEDBACK_SENTIMENT_POSITIVE" | "FEEDBACK_SENTIMENT_NEGATIVE";
  agentVariationId?: string;
  createdAfter?: string;
  createdBefore?: string;
};

export type AgentsListWebhookDeliveriesParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  objectiveId?: string;
  eventType?: "OBJECTIVE_EVENT_TYPE_UNSPECIFIED" | "OBJECTIVE_EVENT_TYPE_USER_MESSAGE" | "OBJECTIVE_EVENT_TYPE_ASSISTANT_MESSAGE" | "OBJECTIVE_EVENT_TYPE_REASONING" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVAL_REQUESTED" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVED" | "OBJECTIVE_EVENT_TYPE_TOOL_DENIED" | "OBJECTIVE_EVENT_TYPE_TOOL_CALLED" | "OBJECTIVE_EVENT_TYPE_TOOL_RESULT" | "OBJECTIVE_EVENT_TYPE_TOOL_ERROR" | "OBJECTIVE_EVENT_TYPE_MEMORY_READ" | "OBJECTIVE_EVENT_TYPE_CONTEXT_WINDOW_COMPACTED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_SPAWNED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_UPDATED" | "OBJECTIVE_EVENT_TYPE_NOTICE" | "OBJECTIVE_EVENT_TYPE_STATE_CHANGED" | "OBJECTIVE_EVENT_TYPE_INTERRUPTED" | "OBJECTIVE_EVENT_TYPE_CANCELLED" | "OBJECTIVE_EVENT_TYPE_TIMED_OUT" | "OBJECTIVE_EVENT_TYPE_ERROR" | "OBJECTIVE_EVENT_TYPE_FINALIZED";
  status?: "WEBHOOK_DELIVERY_STATUS_UNSPECIFIED" | "WEBHOOK_DELIVERY_STATUS_PENDING" | "WEBHOOK_DELIVERY_STATUS_COMPLETED" | "WEBHOOK_DELIVERY_STATUS_FAILED" | "WEBHOOK_DELIVERY_STATUS_DISABLED";
};

export type AgentsRetrieveWebhookDeliveryResult = {
  metadata: OpMeta;
  data: {
    agentId: string;
    objectiveId: string;
    objectiveEventId: string;
    webhookUrl: string;
    webhookId: string;
    errorMessage: string;
    status: "WEBHOOK_DELIVERY_STATUS_UNSPECIFIED" | "WEBHOOK_DELIVERY_STATUS_PENDING" | "WEBHOOK_DELIVERY_STATUS_COMPLETED" | "WEBHOOK_DELIVERY_STATUS_FAILED" | "WEBHOOK_DELIVERY_STATUS_DISABLED";
    eventType: "OBJECTIVE_EVENT_TYPE_UNSPECIFIED" | "OBJECTIVE_EVENT_TYPE_USER_MESSAGE" | "OBJECTIVE_EVENT_TYPE_ASSISTANT_MESSAGE" | "OBJECTIVE_EVENT_TYPE_REASONING" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVAL_REQUESTED" | "OBJECTIVE_EVENT_TYPE_TOOL_APPROVED" | "OBJECTIVE_EVENT_TYPE_TOOL_DENIED" | "OBJECTIVE_EVENT_TYPE_TOOL_CALLED" | "OBJECTIVE_EVENT_TYPE_TOOL_RESULT" | "OBJECTIVE_EVENT_TYPE_TOOL_ERROR" | "OBJECTIVE_EVENT_TYPE_MEMORY_READ" | "OBJECTIVE_EVENT_TYPE_CONTEXT_WINDOW_COMPACTED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_SPAWNED" | "OBJECTIVE_EVENT_TYPE_SUB_AGENT_UPDATED" | "OBJECTIVE_EVENT_TYPE_NOTICE" | "OBJECTIVE_EVENT_TYPE_STATE_CHANGED" | "OBJECTIVE_EVENT_TYPE_INTERRUPTED" | "OBJECTIVE_EVENT_TYPE_CANCELLED" | "OBJECTIVE_EVENT_TYPE_TIMED_OUT" | "OBJECTIVE_EVENT_TYPE_ERROR" | "OBJECTIVE_EVENT_TYPE_FINALIZED";
    attemptCount: number;
    httpStatusCode: number;
    latencyMs: number;
    /** Until the first attempt, when the delivery was made. */
    lastAttemptAt: string;
    /** Present while it is pending. */
    nextAttemptAt?: string;
    responseHeaders: { [key: string]: string };
    responseContentLength: string;
  };
  payload: { [key: string]: unknown };
};

export type AgentsVariationsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type AgentsVariationsCreateParams = {
  metadata: MetaInput;
  spec: VariationSpec;
};

export type AgentsVariationsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    description?: string;
    systemPromptTemplate?: string;
    firstUserMessageTemplate?: string;
    modelConfig?: {
      /** A `model_` id, or `<key external id>.<model external id>`. */
      modelId?: string;
      temperature?: number;
      topP?: number;
      topK?: number;
      maxOutputTokens?: number;
      stopSequences?: Array<string>;
      reasoningEffort?: "REASONING_EFFORT_UNSPECIFIED" | "REASONING_EFFORT_NONE" | "REASONING_EFFORT_LOW" | "REASONING_EFFORT_MEDIUM" | "REASONING_EFFORT_HIGH";
      cachingEnabled?: boolean;
      streamingEnabled?: boolean;
    };
    assignments?: Array<Assignment>;
    constraints?: {
      /** For the whole objective. 0 is no limit. */
      maxToolCalls?: number;
      /** For the objective and its sub-agents. 0 is no limit. */
      maxCostCents?: number;
      /** At any depth under the objective. 0 is no limit. */
      maxSubObjectives?: number;
      inactivityTimeout?: string;
      approvalTimeout?: string;
    };
    progressiveDiscovery?: {
      maxTools?: number;
      hints?: Array<string>;
    };
    codeMode?: boolean;
    compactionConfig?: {
      /** The share of the model's input limit at which compaction starts. 0.75 by default. */
      triggerThreshold?: number;
      summarization?: {
        instructions?: string;
      };
      toolResultClearing?: {
        preserveRecentResults?: number;
      };
    };
    memoryLayerAssignments?: Array<{
      memoryLayerId: string;
      position?: number;
    }>;
    /** A draft gets no traffic but what names it. */
    draft?: boolean;
    /** Its share of new objectives. The live variations with no share divide the rest. */
    trafficPercent?: number;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type AgentsVariationsShareParams = {
  /** From 0.01 to 100. */
  percent: number;
};

export type AgentsVariationsAddMemoryLayerParams = {
  memoryLayerId: string;
  position?: number;
};

export type AgentsVariationsUpdateMemoryLayerParams = {
  memoryLayerId: string;
  position: number;
};

export type AgentsVariationsRemoveMemoryLayerParams = {
  memoryLayerId: string;
};

export type AgentsSchedulesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
};

export type AgentsSchedulesCreateParams = {
  metadata: MetaInput;
  spec: ScheduleSpec;
};

export type AgentsSchedulesUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    schedule?: {
      /** An IANA name, such as Europe/Berlin. */
      timezone?: string;
      calendars?: Array<Calendar>;
      intervals?: Array<{
        every: string;
        offset?: string;
      }>;
    };
    overlapPolicy?: "OVERLAP_POLICY_UNSPECIFIED" | "OVERLAP_POLICY_ALLOW" | "OVERLAP_POLICY_SKIP";
    variationId?: string;
    firstUserMessage?: string;
    systemPromptData?: { [key: string]: unknown };
    firstUserMessageData?: { [key: string]: unknown };
    pinnedParameters?: { [key: string]: string };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type AgentsSchedulesListAllParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type AgentsCompareVariationsParams = {
  /** The period, which ends now. */
  days?: number;
  /** The default is the one that takes the rest of the traffic or, after a promotion, the one replaced. */
  baselineVariationId?: string;
};

export type AgentsCompareVariationsResult = {
  /** The baseline comes first. */
  variations: Array<VariationFigures>;
};

export type AgentPoolsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  state?: "AGENT_POOL_STATE_UNSPECIFIED" | "AGENT_POOL_STATE_ACTIVE" | "AGENT_POOL_STATE_INACTIVE" | "AGENT_POOL_STATE_ARCHIVED";
};

export type AgentPoolsCreateParams = {
  metadata: MetaInput;
  spec: AgentPoolSpec;
};

export type AgentPoolsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    /** What the calling model is told of the pool. */
    description?: string;
    /** How to choose among the members. */
    instructions?: string;
    assignments?: Array<{
      agentId: string;
    }>;
    /** The JSON Schema of the pool's input. */
    state?: { [key: string]: unknown };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type MemoryLayersListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  type?: "MEMORY_LAYER_TYPE_UNSPECIFIED" | "MEMORY_LAYER_TYPE_SKILLS" | "MEMORY_LAYER_TYPE_EPISODIC";
  agentId?: string;
  episodicKeyPrefix?: string;
  tenantId?: string;
  subjectId?: string;
};

export type MemoryLayersCreateParams = {
  metadata: MetaInput;
  spec: {
    type?: "MEMORY_LAYER_TYPE_UNSPECIFIED" | "MEMORY_LAYER_TYPE_SKILLS" | "MEMORY_LAYER_TYPE_EPISODIC";
    description?: string;
  };
  tenant?: Assertion;
  subject?: Assertion;
};

export type MemoryLayersUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    type?: "MEMORY_LAYER_TYPE_UNSPECIFIED" | "MEMORY_LAYER_TYPE_SKILLS" | "MEMORY_LAYER_TYPE_EPISODIC";
    description?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type MemoryLayersEntriesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
};

export type MemoryLayersEntriesCreateParams = {
  metadata: MetaInput;
  spec: {
    type: "content";
    content: string;
    key: string;
    description?: string;
  } | {
    type: "uploadId";
    uploadId: string;
    key: string;
    description?: string;
  };
};

export type MemoryLayersEntriesUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    key?: string;
    description?: string;
    content?: string;
    uploadId?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type ObjectivesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  agentId?: string;
  /** An external id needs `agentId`. */
  variationId?: string;
  parentObjectiveId?: string;
  agentScheduleId?: string;
  profileId?: string;
  tenantId?: string;
  subjectId?: string;
  /** Any part of the name or the external id of its subject or its tenant. */
  user?: string;
  widgetId?: string;
  widgetSessionId?: string;
  state?: ObjectiveState;
  outcome?: ObjectiveOutcome;
  /** Whether its last turn failed, or it holds a write of unknown outcome. */
  needsAttention?: boolean;
  /** Whether it has had a failed tool call, a warning or an error. */
  hasErrors?: boolean;
  /** Lists replays, which are otherwise left out. */
  replays?: boolean;
  /** It has feedback of this kind: `NEGATIVE` is rated down. */
  sentiment?: "FEEDBACK_SENTIMENT_UNSPECIFIED" | "FEEDBACK_SENTIMENT_POSITIVE" | "FEEDBACK_SENTIMENT_NEGATIVE";
  /** The `llmToolName` of a tool that it has called. */
  toolName?: string;
  createdAfter?: string;
  createdBefore?: string;
  /** A model answered, or a call ended, after this time. */
  activeAfter?: string;
  /** Its id, or any part of its first message or its external id, in any case. */
  query?: string;
  /** Looks for `query` in every message and call. A page may then be short or empty, and still have a cursor. */
  inMessages?: boolean;
};

export type ObjectivesCreateParams = {
  agentId: string;
  variationId?: string;
  firstUserMessage?: string;
  /** Uploads that become the message's files. */
  attachments?: Array<Attachment>;
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
  systemPromptData?: { [key: string]: unknown };
  firstUserMessageData?: { [key: string]: unknown };
  secrets?: Array<{
    name: string;
    value: string;
  }>;
  pinnedParameters?: { [key: string]: string };
  memoryCascade?: Array<MemoryRef>;
  episodicMemory?: {
    key?: string;
  };
  tenant?: Assertion;
  subject?: Assertion;
  clientTools?: {
    definitions?: Array<ClientTool>;
  };
};

export type ObjectivesCreateAndStreamParams = {
  agentId: string;
  variationId?: string;
  firstUserMessage?: string;
  /** Uploads that become the message's files. */
  attachments?: Array<Attachment>;
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
  systemPromptData?: { [key: string]: unknown };
  firstUserMessageData?: { [key: string]: unknown };
  secrets?: Array<{
    name: string;
    value: string;
  }>;
  pinnedParameters?: { [key: string]: string };
  memoryCascade?: Array<MemoryRef>;
  episodicMemory?: {
    key?: string;
  };
  tenant?: Assertion;
  subject?: Assertion;
  clientTools?: {
    definitions?: Array<ClientTool>;
  };
  includeDeltas?: boolean;
};

export type ObjectivesContinueParams = {
  /** May be empty if there are attachments. */
  message: string;
  /** Uploads that become the message's files. */
  attachments?: Array<Attachment>;
  enqueue?: boolean;
  /** Replaces the objective's secrets of these names. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type ObjectivesContinueResult = {
  type: "event";
  event: ObjectiveEvent;
} | {
  type: "queuedAction";
  queuedAction: QueuedAction;
};

export type ObjectivesRetryParams = {
  /** The latest event that the caller has seen. If a turn has begun since, nothing is done. */
  lastEventId?: string;
  /** Replaces the objective's secrets of these names. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type ObjectivesForkParams = {
  /** The last event that the fork keeps. By default, the user's first message. */
  eventId?: string;
  /** A variation of the same agent, as it is today. By default, the configuration that the original had. */
  variationId?: string;
  /** Takes the place of the user's message at that event, or else of the next one. */
  message?: string;
  /** Calls reach their APIs, and a write that the original made asks first. By default, it is a replay. */
  live?: boolean;
  /** For `live` or `liveReads`: each of the original's, which are not copied. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
  /** For `live` or `liveReads`: lets it act with the accounts that the original's user has connected. */
  useConnections?: boolean;
  /** A read that matches no recorded call and no stub goes to its API. */
  liveReads?: boolean;
  /** Once the path has left the recording, this model writes the user's messages. */
  simulatedUser?: {
    modelId: string;
    maxTurns?: number;
  };
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
};

export type ObjectivesDismissFailureParams = { [key: string]: never };

export type ObjectivesInterruptParams = { [key: string]: never };

export type ObjectivesCancelParams = {
  reason?: string;
};

export type ObjectivesCompactParams = {
  compactionConfig?: Compaction;
};

export type ObjectivesSetSecretsParams = {
  secrets: Array<{
    name: string;
    value: string;
  }>;
};

export type ObjectivesListQueuedActionsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  state?: "STATE_UNSPECIFIED" | "STATE_QUEUED" | "STATE_SENT" | "STATE_REMOVED" | "STATE_DISCARDED";
};

export type ObjectivesRemoveQueuedActionParams = { [key: string]: never };

export type ObjectivesListToolsParams = {
  limit?: number;
  cursor?: string;
};

export type ObjectivesListToolsResult = {
  metadata: Ref;
  snapshot: Tool;
};

export type ObjectivesListContextWindowsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type ObjectivesRetrieveDiagnosticsResult = {
  diagnostics: Diagnostics;
};

export type ObjectivesListFeedbackParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
};

export type ObjectivesCreateFeedbackParams = {
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
  data: {
    score?: number;
    comment?: string;
  };
};

export type ObjectivesListFilesParams = {
  limit?: number;
  cursor?: string;
};

export type ObjectivesDownloadMediaParams = {
  token: string;
};

export type ObjectivesListEventsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  sinceEventId?: string;
  windowId?: string;
};

export type ObjectivesStreamEventsParams = {
  includeDeltas?: boolean;
};

export type ObjectivesListToolCallsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  status?: "TOOL_CALL_STATUS_UNSPECIFIED" | "TOOL_CALL_STATUS_AUTO_APPROVED" | "TOOL_CALL_STATUS_WAITING_FOR_APPROVAL" | "TOOL_CALL_STATUS_APPROVED" | "TOOL_CALL_STATUS_DENIED";
  executionStatus?: "TOOL_CALL_EXECUTION_STATUS_UNSPECIFIED" | "TOOL_CALL_EXECUTION_STATUS_PENDING" | "TOOL_CALL_EXECUTION_STATUS_RUNNING" | "TOOL_CALL_EXECUTION_STATUS_WAITING_FOR_CONTENT" | "TOOL_CALL_EXECUTION_STATUS_COMPLETED" | "TOOL_CALL_EXECUTION_STATUS_ERRORED" | "TOOL_CALL_EXECUTION_STATUS_INTERRUPTED";
  outcomeUnknown?: boolean;
};

export type ObjectivesRetrieveToolCallResult = {
  metadata: OpMeta;
  /** The call of a built-in tool or a sub-agent that made this one. */
  parentToolCallId?: string;
  status: "TOOL_CALL_STATUS_UNSPECIFIED" | "TOOL_CALL_STATUS_AUTO_APPROVED" | "TOOL_CALL_STATUS_WAITING_FOR_APPROVAL" | "TOOL_CALL_STATUS_APPROVED" | "TOOL_CALL_STATUS_DENIED";
  executionStatus: "TOOL_CALL_EXECUTION_STATUS_UNSPECIFIED" | "TOOL_CALL_EXECUTION_STATUS_PENDING" | "TOOL_CALL_EXECUTION_STATUS_RUNNING" | "TOOL_CALL_EXECUTION_STATUS_WAITING_FOR_CONTENT" | "TOOL_CALL_EXECUTION_STATUS_COMPLETED" | "TOOL_CALL_EXECUTION_STATUS_ERRORED" | "TOOL_CALL_EXECUTION_STATUS_INTERRUPTED";
  /** It was sent without asking, because the approval of that call granted its tool. */
  grantedByToolCallId?: string;
  /** Its write may have taken effect, and neither a repeat nor a dismissal has settled that. */
  outcomeUnknown?: boolean;
  /** Its outcome was unknown, and someone has found that it took effect. */
  tookEffect?: boolean;
  data: {
    /** Absent when the model named a tool that does not exist. */
    callable?: Callable;
    arguments: { [key: string]: unknown };
    /** The files that the call sends. */
    files?: Array<SentFile>;
    memo?: string;
    statusChangedBy?: Profile;
    /** A widget's visitor decided, and `statusChangedBy` only made their session. */
    decidedByVisitor?: boolean;
    resolvedSecrets: Array<{
      key: string;
      source: "RESOLVED_SECRET_SOURCE_UNSPECIFIED" | "RESOLVED_SECRET_SOURCE_WORKSPACE" | "RESOLVED_SECRET_SOURCE_TOOLSET" | "RESOLVED_SECRET_SOURCE_OBJECTIVE";
    }>;
  };
  info?: {
    objective: OpMeta;
    tool?: Ref;
    toolSet?: Ref;
    createdBy?: Profile;
  };
  result?: ToolResult;
  resolvedSecrets: Array<{
    key: string;
    source: "RESOLVED_SECRET_SOURCE_UNSPECIFIED" | "RESOLVED_SECRET_SOURCE_WORKSPACE" | "RESOLVED_SECRET_SOURCE_TOOLSET" | "RESOLVED_SECRET_SOURCE_OBJECTIVE";
  }>;
};

export type ObjectivesApproveToolCallParams = {
  /** Also lets later calls of this tool go unasked, until the turn ends. */
  grant?: boolean;
  /** Replaces the objective's secrets of these names. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type ObjectivesSetToolCallContentParams = {
  content: Array<{
    type: "text";
    text: {
      text: string;
    };
  } | {
    type: "image";
    image: {
      data: string;
      mimeType: string;
    };
  } | {
    type: "audio";
    audio: {
      data: string;
      mimeType: string;
    };
  }>;
};

export type ObjectivesDismissToolCallParams = {
  /** It no longer needs attention, but the same request is still a repeat. */
  tookEffect?: boolean;
};

export type ObjectivesDenyToolCallParams = {
  memo?: string;
};

export type ObjectivesApproveToolCallsParams = {
  /** The calls that were shown to whoever decides. No other call is decided. */
  toolCallIds: Array<string>;
  /** The `llmToolName` of any of these calls. Later calls of that tool go unasked, until the turn ends. */
  grantTools?: Array<string>;
  /** Replaces the objective's secrets of these names. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type ObjectivesDenyToolCallsParams = {
  /** The calls that were shown to whoever decides. No other call is decided. */
  toolCallIds: Array<string>;
  memo?: string;
};

export type McpCallsListParams = {
  limit?: number;
  cursor?: string;
  tenantId?: string;
  subjectId?: string;
  toolSetId?: string;
  agentId?: string;
  outcome?: "OUTCOME_UNSPECIFIED" | "OUTCOME_RESULT" | "OUTCOME_ERROR" | "OUTCOME_UNKNOWN" | "OUTCOME_REFUSED";
};

export type ToolSetAuthSetParams = {
  spec: ToolSetAuthSpec;
};

export type ConnectionsListParams = {
  limit?: number;
  cursor?: string;
  tenantId?: string;
  subjectId?: string;
  toolSetId?: string;
};

export type ConnectionsCreateLinkParams = {
  toolSetId: string;
  tenant?: Assertion;
  subject?: Assertion;
};

export type ConnectionsCreateLinkResult = {
  url: string;
  expiresAt: string;
};

export type ConnectionsConfirmParams = {
  code: string;
  tenant?: Assertion;
  subject?: Assertion;
};

export type ConnectionsRevokeResult = {
  revokedAtProvider: boolean;
};

export type SuitesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  agentId?: string;
};

export type SuitesCreateParams = {
  metadata: MetaInput;
  spec: SuiteSpec;
};

export type SuitesUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    agentId?: string;
    description?: string;
    checks?: {
      /** It makes the recorded writes, and no others. The default check. */
      sameWrites?: boolean;
      calls?: Array<CallPattern>;
      /** `calls` are made in the order given. */
      inOrder?: boolean;
      forbiddenCalls?: Array<{
        /** The name by which a model calls it. */
        tool: string;
        /** The call has at least these. */
        arguments?: { [key: string]: unknown };
      }>;
      text?: {
        contains?: Array<string>;
        lacks?: Array<string>;
        /** RE2 patterns. */
        matches?: Array<string>;
      };
      /** The structured output has at least this. */
      output?: { [key: string]: unknown };
      maxCostCents?: number;
      maxModelCalls?: number;
      maxToolCalls?: number;
      /** Judged by the suite's or the evaluation's model. */
      rubric?: string;
    };
    /** Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`. */
    ignoredArguments?: Array<string>;
    judgeModelId?: string;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type SuitesCasesListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** The start of the name, in any case. */
  prefix?: string;
  /** Any part of the name, in any case. */
  query?: string;
  needsChecks?: boolean;
};

export type SuitesCasesCreateParams = {
  metadata: MetaInput;
  spec: CaseSpec;
};

export type SuitesCasesUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    /** The user's messages are sent, and the assistant's calls give the results. */
    messages?: Array<TranscriptMessage>;
    /** For calls that match no recorded one. The first that fits answers. */
    stubs?: Array<Stub>;
    /** Tools that change something. Any other that the recording calls is then taken as a read. */
    writeTools?: Array<string>;
    /** Tools that change nothing. For one in neither list, its own definition says. */
    readTools?: Array<string>;
    /** Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`. */
    ignoredArguments?: Array<string>;
    /** What a simulated user wants, and knows. */
    userGoal?: string;
    /** What the model is told is today. */
    date?: string;
    original?: {
      id?: string;
      externalId?: string;
      labels?: { [key: string]: string };
    };
    /** The names of its user's own secrets. No shared one stands in for them in a live read. */
    userSecrets?: Array<string>;
    episodicKey?: string;
    pinnedParameters?: { [key: string]: string };
    systemPromptData?: { [key: string]: unknown };
    firstUserMessageData?: { [key: string]: unknown };
    memoryCascade?: Array<MemoryRef>;
    clientTools?: {
      definitions?: Array<ClientTool>;
    };
    /** Those of `clientTools` that stand in for tools that an MCP server listed just in time. */
    listedTools?: Array<string>;
    description?: string;
    checks?: {
      /** It makes the recorded writes, and no others. The default check. */
      sameWrites?: boolean;
      calls?: Array<CallPattern>;
      /** `calls` are made in the order given. */
      inOrder?: boolean;
      forbiddenCalls?: Array<{
        /** The name by which a model calls it. */
        tool: string;
        /** The call has at least these. */
        arguments?: { [key: string]: unknown };
      }>;
      text?: {
        contains?: Array<string>;
        lacks?: Array<string>;
        /** RE2 patterns. */
        matches?: Array<string>;
      };
      /** The structured output has at least this. */
      output?: { [key: string]: unknown };
      maxCostCents?: number;
      maxModelCalls?: number;
      maxToolCalls?: number;
      /** Judged by the suite's or the evaluation's model. */
      rubric?: string;
    };
    /** Why the recording is no example to match, so needs checks. */
    wentWrong?: string;
    /** Cases of one task are trials of it, for `recordedPassK`. */
    task?: string;
    /** Of the recording. 1 is a pass. */
    score?: number;
    tenant?: {
      /** Your own id, such as a number, an email address or `auth0|123`. A number stands for its digits. */
      id?: string | number;
      name?: string;
    };
    subject?: {
      /** Your own id, such as a number, an email address or `auth0|123`. A number stands for its digits. */
      id?: string | number;
      name?: string;
    };
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type SuitesCasesKeepParams = {
  objectiveIds: Array<string>;
  /** For a single objective. */
  metadata?: MetaInput;
  checks?: Checks;
};

export type SuitesCasesKeepResult = {
  added: Array<Ref>;
  skipped: Array<{
    /** The objective's id as it was given, or the external id that is taken. */
    id: string;
    reason: string;
    /** The case that the suite has for it already. */
    caseId?: string;
  }>;
};

export type SuitesCasesCreateManyParams = {
  cases: Array<{
    metadata: MetaInput;
    spec: CaseSpec;
  }>;
};

export type SuitesCasesCreateManyResult = {
  added: Array<Ref>;
  skipped: Array<{
    /** The objective's id as it was given, or the external id that is taken. */
    id: string;
    reason: string;
    /** The case that the suite has for it already. */
    caseId?: string;
  }>;
};

export type EvaluationsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  agentId?: string;
  suiteId?: string;
  variationId?: string;
};

export type EvaluationsCreateParams = {
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
  spec: EvaluationSpec;
  /** For live reads. */
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type EvaluationsCompareParams = {
  baselineEvaluationId: string;
};

export type EvaluationsListTrialsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** An `ERRORED` one could not be run or judged, and a `SKIPPED` one was left by a cancel or the cost cap. */
  state?: "TRIAL_STATE_UNSPECIFIED" | "TRIAL_STATE_PENDING" | "TRIAL_STATE_RUNNING" | "TRIAL_STATE_PASSED" | "TRIAL_STATE_FAILED" | "TRIAL_STATE_ERRORED" | "TRIAL_STATE_SKIPPED";
  caseId?: string;
};

export type EvaluationsRetrieveTrialResult = {
  metadata: OpMeta;
  /** An `ERRORED` one could not be run or judged, and a `SKIPPED` one was left by a cancel or the cost cap. */
  state: "TRIAL_STATE_UNSPECIFIED" | "TRIAL_STATE_PENDING" | "TRIAL_STATE_RUNNING" | "TRIAL_STATE_PASSED" | "TRIAL_STATE_FAILED" | "TRIAL_STATE_ERRORED" | "TRIAL_STATE_SKIPPED";
  /** Why it did not pass. */
  message: string;
  /** A case, or an objective that is replayed as it is. */
  case: Ref;
  variation: Ref;
  isBaseline: boolean;
  /** From 1. */
  number: number;
  /** Its replay. */
  objectiveId?: string;
  checks: Array<CheckResult>;
  /** For a replay: where its path first left the recording. */
  leftRecording?: {
    /** The place in `messages`, from 0. */
    message: number;
    reason: string;
  };
  mockedCalls: number;
  assumedApprovals: number;
  modelCalls: number;
  costCents: number;
  modelMs: number;
  recording: Array<TranscriptMessage>;
  run?: Transcript;
};

export type InsightsRetrieveStatisticsParams = {
  /** One day comes by the hour, more by the UTC day. */
  days?: number;
  agentId?: string;
  /** It needs `agentId`. */
  variationId?: string;
  /** Only calls are counted for a tool. */
  toolId?: string;
  tenantId?: string;
  subjectId?: string;
};

export type InsightsRetrieveStatisticsResult = {
  buckets: Array<StatisticsBucket>;
};

export type InsightsRetrieveAttentionResult = {
  /** Tool calls. */
  pendingApprovals: number;
  /** Objectives with this outcome that need attention. */
  failed: number;
  /** Objectives with this outcome. */
  outcomeUnknown: number;
};

export type InsightsListApprovalsParams = {
  /** Counts objectives, not calls. */
  limit?: number;
  cursor?: string;
};

export type InsightsRetrieveCostsResult = {
  centsByEvent: { [key: string]: number };
  /** Those whose model had no price, so that their cost is unknown. */
  unpricedEvents?: Array<string>;
};

export type InsightsRetrieveModelRequestsResult = {
  requests: Array<ModelRequest>;
};

export type InsightsPreviewToolSetParams = {
  /** In place of the set's own. */
  policy?: {
    includeTools?: Filter;
    excludeTools?: Filter;
    /** Without this, or with no filters in `only`, an objective asks before each write. `always: false` never asks. */
    toolApprovals?: {
      type: "always";
      always: boolean;
      /** `visitor` lets a widget's end user decide. */
      approver?: "backend" | "visitor";
    } | {
      type: "only";
      only: Filter;
      /** `visitor` lets a widget's end user decide. */
      approver?: "backend" | "visitor";
    };
    overlays?: Array<Overlay>;
  };
  /** A tool to show in full. */
  toolId?: string;
  /** More names of pins to judge the tools by. */
  pins?: Array<string>;
};

export type InsightsPreviewToolSetResult = {
  tools: Array<PreviewedTool>;
  /** Those asked for, those that the policy names, and those that objectives have set. */
  pins: Array<string>;
  /** The offered tools' commonest parameters, as an overlay's paths. */
  parameters: Array<string>;
  /** The tool of `toolId`, as a model gets it. */
  definitionJson?: string;
};

export type InsightsTryToolParams = {
  argumentsJson?: string;
  pinnedParameters?: { [key: string]: string };
  /** An end user's own secrets, for this call alone. */
  secrets?: { [key: string]: string };
  approvedSeal?: string;
};

export type DependentsListParams = {
  id: string;
};

export type DependentsListResult = {
  dependents: Array<Dependent>;
};

export type BundlesPlanParams = {
  bundleKey: string;
  /** What the bundle owns and lacks is deleted. */
  resources: Array<BundleResource>;
  /** Take over resources of the same names that belong to no bundle. */
  adopt?: boolean;
  /** Refuse the bundle if it would change anything that is live. */
  draftsOnly?: boolean;
};

export type BundlesApplyParams = {
  bundleKey: string;
  /** What the bundle owns and lacks is deleted. */
  resources: Array<BundleResource>;
  /** Take over resources of the same names that belong to no bundle. */
  adopt?: boolean;
  /** Refuse the bundle if it would change anything that is live. */
  draftsOnly?: boolean;
};

export type BundlesExportParams = {
  /** What other bundles own is left out. By default the workspace's own. */
  bundleKey?: string;
  /** Also the cases that have a tenant or a subject. */
  includeSubjectData?: boolean;
};

export type WidgetsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  agentId?: string;
  state?: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_ARCHIVED";
};

export type WidgetsCreateParams = {
  metadata: MetaInput;
  spec: WidgetSpec;
};

export type WidgetsUpdateParams = {
  metadata?: MetaInput;
  spec?: {
    agentId?: string;
    variationId?: string;
    /** The sites that may show the widget. With none, no page can. */
    originAllowlist?: Array<string>;
    /** Lets visitors attach files to their messages. */
    allowAttachments?: boolean;
  };
  /** Comma-separated dotted paths. Only these change. */
  updateMask?: string;
};

export type WidgetSessionsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  widgetId?: string;
  tenantId?: string;
  subjectId?: string;
  state?: "STATE_UNSPECIFIED" | "STATE_ACTIVE" | "STATE_EXPIRED" | "STATE_REVOKED" | "STATE_EXHAUSTED";
};

export type WidgetSessionsCreateParams = {
  metadata?: {
    externalId?: string;
    labels?: { [key: string]: string };
  };
  spec: {
    widgetId: string;
    tenant: Assertion;
    subject: Assertion;
    expiresAt?: string;
    pinnedParameters?: { [key: string]: string };
  };
  secrets?: Array<{
    name: string;
    value: string;
  }>;
};

export type WidgetSessionsDeleteTenantParams = {
  tenantId: string;
};

export type WidgetSessionsDeleteTenantResult = {
  sessionsDeleted: number;
  objectivesDeleted: number;
};

export type WidgetSessionsSetSecretsParams = {
  secrets: Array<{
    name: string;
    value: string;
  }>;
};

export type TenantsListParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** Any part of the name or the external id. */
  query?: string;
};

export type TenantsRetrieveParams = {
  includeInfo?: boolean;
};

export type TenantsDeleteParams = {
  includeInfo?: boolean;
};

export type TenantsListSubjectsParams = {
  limit?: number;
  cursor?: string;
  sortOrder?: "asc" | "desc";
  /** `key=value` pairs, comma-separated. All must match. */
  labels?: string;
  includeInfo?: boolean;
  /** Any part of the name or the external id. */
  query?: string;
};

export interface Resources {
  profiles: {
    /** Describe the caller */
    whoami: (options?: CallOptions) => Promise<ProfilesWhoamiResult>;
    /** Delete the calling key, if a device login made it */
    logout: (options?: CallOptions) => Promise<void>;
  };
  accounts: {
    /** Get the account */
    retrieve: (options?: CallOptions) => Promise<Account>;
    /** Replace the account's challenge token */
    rotateChallengeToken: (options?: CallOptions) => Promise<AccountsRotateChallengeTokenResult>;
    /** Replace the secret that signs webhooks */
    rotateWebhookSigningKey: (options?: CallOptions) => Promise<AccountsRotateWebhookSigningKeyResult>;
  };
  workspaces: {
    /** List the workspaces that the caller reaches */
    list: (params?: WorkspacesListParams, options?: CallOptions) => Pages<Workspace>;
    /** Create a temporary workspace, with no account */
    createTemporary: (params?: WorkspacesCreateTemporaryParams, options?: CallOptions) => Promise<WorkspacesCreateTemporaryResult>;
    /** Let a workspace's account reach more hosts, with the data directory's owner token */
    allowHosts: (id: string, params: WorkspacesAllowHostsParams, options?: CallOptions) => Promise<WorkspacesAllowHostsResult>;
    /** Tell whether a temporary workspace has been claimed */
    claimStatus: (options?: CallOptions) => Promise<ClaimStatus>;
  };
  workspaceAdmin: {
    /** List all of the account's workspaces */
    listAccount: (params?: WorkspaceAdminListAccountParams, options?: CallOptions) => Pages<Workspace>;
    /** Create a workspace */
    create: (params: WorkspaceAdminCreateParams, options?: CallOptions) => Promise<Workspace>;
    /** Get a workspace */
    retrieve: (id: string, options?: CallOptions) => Promise<Workspace>;
    /** Update a workspace */
    update: (id: string, params?: WorkspaceAdminUpdateParams, options?: CallOptions) => Promise<Workspace>;
    /** Archive a workspace */
    archive: (id: string, options?: CallOptions) => Promise<void>;
    /** Restore an archived workspace, with its members, keys, schedules and widgets */
    unarchive: (id: string, options?: CallOptions) => Promise<Workspace>;
    /** List everyone who reaches a workspace, admins included */
    listMembers: (id: string, params?: WorkspaceAdminListMembersParams, options?: CallOptions) => Pages<Member>;
    /** Add a member, inviting an unknown email address */
    addMember: (id: string, params: WorkspaceAdminAddMemberParams, options?: CallOptions) => Promise<Member>;
    /** Take a workspace from a member, and from the keys that they made */
    removeMember: (id: string, profileId: string, params?: WorkspaceAdminRemoveMemberParams, options?: CallOptions) => Promise<void>;
    /** List the account's people */
    listProfiles: (params?: WorkspaceAdminListProfilesParams, options?: CallOptions) => Pages<WorkspaceAdminListProfilesResult>;
    /** Change a person's role in every workspace. A lesser one disables their keys that exceed it */
    setRole: (id: string, params: WorkspaceAdminSetRoleParams, options?: CallOptions) => Promise<WorkspaceAdminSetRoleResult>;
    /** Show what would stop if a person were removed from the account */
    previewRemoval: (id: string, params?: WorkspaceAdminPreviewRemovalParams, options?: CallOptions) => Promise<AccessLoss>;
    /** Remove a person from the account, and disable the keys that they made */
    removeProfile: (id: string, params?: WorkspaceAdminRemoveProfileParams, options?: CallOptions) => Promise<AccessLoss>;
    /** Make a link with which a person chooses a new password */
    createResetLink: (id: string, options?: CallOptions) => Promise<WorkspaceAdminCreateResetLinkResult>;
  };
  apiKeys: {
    /** List API keys */
    list: (params?: ApiKeysListParams, options?: CallOptions) => Pages<ApiKey>;
    /** Create an API key */
    create: (params: ApiKeysCreateParams, options?: CallOptions) => Promise<ApiKey>;
    /** Get an API key */
    retrieve: (id: string, options?: CallOptions) => Promise<ApiKey>;
    /** Update an API key */
    update: (id: string, params?: ApiKeysUpdateParams, options?: CallOptions) => Promise<ApiKey>;
    /** Delete an API key */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Replace a key's token, ending the old one */
    rotate: (id: string, options?: CallOptions) => Promise<ApiKey>;
    /** Show a key's token */
    reveal: (id: string, options?: CallOptions) => Promise<ApiKey>;
    /** Enable a key */
    enable: (id: string, options?: CallOptions) => Promise<ApiKey>;
    /** Disable a key */
    disable: (id: string, options?: CallOptions) => Promise<ApiKey>;
    /** Let a key reach a workspace */
    addWorkspace: (id: string, params: ApiKeysAddWorkspaceParams, options?: CallOptions) => Promise<ApiKey>;
    /** Take a workspace from a key */
    removeWorkspace: (id: string, params: ApiKeysRemoveWorkspaceParams, options?: CallOptions) => Promise<ApiKey>;
  };
  sessions: {
    /** Tell who is signed in */
    retrieve: (options?: CallOptions) => Promise<Session>;
    /** Sign in */
    signIn: (params: SessionsSignInParams, options?: CallOptions) => Promise<void>;
    /** Sign up, with a link's token or a claiming device's code unless sign-up is open */
    signUp: (params: SessionsSignUpParams, options?: CallOptions) => Promise<void>;
    /** Sign out */
    signOut: (options?: CallOptions) => Promise<void>;
    /** Change the password, and end all other sessions */
    changePassword: (params: SessionsChangePasswordParams, options?: CallOptions) => Promise<void>;
    /** Choose a new password with a reset link's token, and end all sessions */
    resetPassword: (params: SessionsResetPasswordParams, options?: CallOptions) => Promise<void>;
    /** Describe a set-up, invitation or claim link */
    inspectLink: (params: SessionsInspectLinkParams, options?: CallOptions) => Promise<SessionsInspectLinkResult>;
    /** Use a set-up, invitation or claim link as the person signed in */
    acceptLink: (params: SessionsAcceptLinkParams, options?: CallOptions) => Promise<void>;
    /** Describe a device that asks to log in */
    inspectDevice: (params: SessionsInspectDeviceParams, options?: CallOptions) => Promise<SessionsInspectDeviceResult>;
    /** Let a device log in */
    approveDevice: (params: SessionsApproveDeviceParams, options?: CallOptions) => Promise<void>;
    /** Refuse a device */
    denyDevice: (params: SessionsDenyDeviceParams, options?: CallOptions) => Promise<void>;
  };
  trustedEndpoints: {
    /** List trusted endpoints */
    list: (params?: TrustedEndpointsListParams, options?: CallOptions) => Pages<TrustedEndpoint>;
    /** Create a trusted endpoint */
    create: (params: TrustedEndpointsCreateParams, options?: CallOptions) => Promise<TrustedEndpoint>;
    /** Get a trusted endpoint */
    retrieve: (id: string, options?: CallOptions) => Promise<TrustedEndpoint>;
    /** Delete a trusted endpoint */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Check whether tools may reach a URL */
    verify: (params: TrustedEndpointsVerifyParams, options?: CallOptions) => Promise<TrustedEndpointsVerifyResult>;
  };
  auditEvents: {
    /** List who changed what, and who approved what */
    list: (params?: AuditEventsListParams, options?: CallOptions) => Pages<AuditEvent>;
  };
  workspaceSecrets: {
    /** List workspace secrets */
    list: (params?: WorkspaceSecretsListParams, options?: CallOptions) => Pages<Secret>;
    /** Create a workspace secret */
    create: (params: WorkspaceSecretsCreateParams, options?: CallOptions) => Promise<Secret>;
    /** Get a workspace secret */
    retrieve: (id: string, options?: CallOptions) => Promise<Secret>;
    /** Update a workspace secret */
    update: (id: string, params?: WorkspaceSecretsUpdateParams, options?: CallOptions) => Promise<Secret>;
    /** Delete a workspace secret */
    delete: (id: string, options?: CallOptions) => Promise<void>;
  };
  uploads: {
    /** Create an upload */
    create: (params: UploadsCreateParams, options?: CallOptions) => Promise<Upload>;
    /** Get an upload */
    retrieve: (id: string, options?: CallOptions) => Promise<Upload>;
    /** Send an upload's bytes to its `uploadUrl` */
    putContent: (id: string, params: UploadsPutContentParams, options?: CallOptions) => Promise<void>;
  };
  toolSets: {
    /** List tool sets */
    list: (params?: ToolSetsListParams, options?: CallOptions) => Pages<ToolSet>;
    /** Create a tool set */
    create: (params: ToolSetsCreateParams, options?: CallOptions) => Promise<ToolSet>;
    /** Get a tool set */
    retrieve: (id: string, options?: CallOptions) => Promise<ToolSet>;
    /** Update a tool set */
    update: (id: string, params?: ToolSetsUpdateParams, options?: CallOptions) => Promise<ToolSet>;
    /** Delete a tool set */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Archive a tool set */
    archive: (id: string, options?: CallOptions) => Promise<ToolSet>;
    /** Unarchive a tool set */
    unarchive: (id: string, options?: CallOptions) => Promise<ToolSet>;
    /** Sync a tool set now */
    sync: (id: string, options?: CallOptions) => Promise<ToolSet>;
    /** List a tool set's sync events */
    listEvents: (id: string, params?: ToolSetsListEventsParams, options?: CallOptions) => Pages<ToolSetEvent>;
    /** Get the OpenAPI document that a tool set consumed */
    retrieveOpenApiSpec: (id: string, options?: CallOptions) => Promise<ToolSetsRetrieveOpenApiSpecResult>;
    /** List the variations that hold a tool set */
    listUsage: (id: string, params?: ToolSetsListUsageParams, options?: CallOptions) => Pages<ToolSetUsage>;
    /** Find tools, tool sets and agents by name */
    search: (params: ToolSetsSearchParams, options?: CallOptions) => Promise<ToolSetsSearchResult>;
    tools: {
      /** List a tool set's tools */
      list: (toolSetId: string, params?: ToolSetsToolsListParams, options?: CallOptions) => Pages<Tool>;
      /** Create a tool */
      create: (toolSetId: string, params: ToolSetsToolsCreateParams, options?: CallOptions) => Promise<Tool>;
      /** Get a tool */
      retrieve: (toolSetId: string, id: string, options?: CallOptions) => Promise<Tool>;
      /** Update a tool */
      update: (toolSetId: string, id: string, params?: ToolSetsToolsUpdateParams, options?: CallOptions) => Promise<Tool>;
      /** Delete a tool */
      delete: (toolSetId: string, id: string, options?: CallOptions) => Promise<void>;
      /** Omit a tool */
      omit: (toolSetId: string, id: string, options?: CallOptions) => Promise<Tool>;
      /** Restore an omitted tool */
      restore: (toolSetId: string, id: string, options?: CallOptions) => Promise<Tool>;
      /** Search a tool set's tools, ranked as a model's search is */
      search: (toolSetId: string, params: ToolSetsToolsSearchParams, options?: CallOptions) => Promise<ToolSetsToolsSearchResult>;
    };
    secrets: {
      /** List a tool set's secrets */
      list: (toolSetId: string, params?: ToolSetsSecretsListParams, options?: CallOptions) => Pages<Secret>;
      /** Create a tool set's secret */
      create: (toolSetId: string, params: ToolSetsSecretsCreateParams, options?: CallOptions) => Promise<Secret>;
      /** Get a tool set's secret */
      retrieve: (toolSetId: string, id: string, options?: CallOptions) => Promise<Secret>;
      /** Update a tool set's secret */
      update: (toolSetId: string, id: string, params?: ToolSetsSecretsUpdateParams, options?: CallOptions) => Promise<Secret>;
      /** Delete a tool set's secret */
      delete: (toolSetId: string, id: string, options?: CallOptions) => Promise<void>;
    };
    rules: {
      /** Not supported: use overlays */
      list: (toolSetId: string, options?: CallOptions) => Promise<void>;
      /** Not supported: use overlays */
      create: (toolSetId: string, options?: CallOptions) => Promise<void>;
    };
  };
  aiProviderKeys: {
    /** List provider keys */
    list: (params?: AiProviderKeysListParams, options?: CallOptions) => Pages<ProviderKey>;
    /** Create a provider key */
    create: (params: AiProviderKeysCreateParams, options?: CallOptions) => Promise<ProviderKey>;
    /** Get a provider key */
    retrieve: (id: string, params?: AiProviderKeysRetrieveParams, options?: CallOptions) => Promise<ProviderKey>;
    /** Update a provider key */
    update: (id: string, params?: AiProviderKeysUpdateParams, options?: CallOptions) => Promise<ProviderKey>;
    /** Delete a provider key */
    delete: (id: string, options?: CallOptions) => Promise<void>;
  };
  models: {
    /** List models */
    list: (params?: ModelsListParams, options?: CallOptions) => Pages<Model>;
    /** Create a model */
    create: (aiProviderKeyId: string, params: ModelsCreateParams, options?: CallOptions) => Promise<Model>;
    /** Get a model */
    retrieve: (id: string, options?: CallOptions) => Promise<Model>;
    /** Update a model */
    update: (id: string, params?: ModelsUpdateParams, options?: CallOptions) => Promise<Model>;
    /** Enable a model */
    enable: (id: string, options?: CallOptions) => Promise<Model>;
    /** Disable a model */
    disable: (id: string, options?: CallOptions) => Promise<Model>;
    /** Check a model against its provider, at the key's cost */
    test: (id: string, params?: ModelsTestParams, options?: CallOptions) => Promise<ModelTest>;
    /** Move variations from one model to another */
    swapOnVariations: (params: ModelsSwapOnVariationsParams, options?: CallOptions) => Promise<ModelsSwapOnVariationsResult>;
  };
  agents: {
    /** List agents */
    list: (params?: AgentsListParams, options?: CallOptions) => Pages<Agent>;
    /** Create an agent */
    create: (params: AgentsCreateParams, options?: CallOptions) => Promise<Agent>;
    /** Get an agent */
    retrieve: (id: string, options?: CallOptions) => Promise<Agent>;
    /** Update an agent */
    update: (id: string, params?: AgentsUpdateParams, options?: CallOptions) => Promise<Agent>;
    /** Delete an agent */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Publish an agent, so that it can run */
    publish: (id: string, options?: CallOptions) => Promise<Agent>;
    /** Make an agent a draft again */
    unpublish: (id: string, options?: CallOptions) => Promise<Agent>;
    /** Archive an agent */
    archive: (id: string, options?: CallOptions) => Promise<Agent>;
    /** Unarchive an agent, as a draft */
    unarchive: (id: string, options?: CallOptions) => Promise<Agent>;
    /** Get the tool sets that an agent can call, through any live variation or sub-agent */
    retrieveReach: (id: string, params?: AgentsRetrieveReachParams, options?: CallOptions) => Promise<AgentsRetrieveReachResult>;
    /** Get how an agent's new objectives are divided among its variations */
    retrieveTraffic: (id: string, options?: CallOptions) => Promise<Traffic>;
    /** List the feedback on an agent's objectives */
    listFeedback: (id: string, params?: AgentsListFeedbackParams, options?: CallOptions) => Pages<Feedback>;
    /** List an agent's webhook deliveries */
    listWebhookDeliveries: (id: string, params?: AgentsListWebhookDeliveriesParams, options?: CallOptions) => Pages<WebhookDelivery>;
    /** Get a webhook delivery, with its payload. It needs objectives:read too */
    retrieveWebhookDelivery: (agentId: string, id: string, options?: CallOptions) => Promise<AgentsRetrieveWebhookDeliveryResult>;
    /** Send a webhook delivery again now, under the same id. It needs objectives:read too */
    resendWebhookDelivery: (agentId: string, id: string, options?: CallOptions) => Promise<WebhookDelivery>;
    variations: {
      /** List an agent's variations */
      list: (agentId: string, params?: AgentsVariationsListParams, options?: CallOptions) => Pages<Variation>;
      /** Create a variation */
      create: (agentId: string, params: AgentsVariationsCreateParams, options?: CallOptions) => Promise<Variation>;
      /** Get a variation */
      retrieve: (agentId: string, id: string, options?: CallOptions) => Promise<Variation>;
      /** Update a variation */
      update: (agentId: string, id: string, params?: AgentsVariationsUpdateParams, options?: CallOptions) => Promise<Variation>;
      /** Delete a variation */
      delete: (agentId: string, id: string, options?: CallOptions) => Promise<void>;
      /** Make a variation live with a share of new objectives */
      share: (agentId: string, id: string, params: AgentsVariationsShareParams, options?: CallOptions) => Promise<Traffic>;
      /** Give a variation all traffic, and make the others drafts */
      promote: (agentId: string, id: string, options?: CallOptions) => Promise<Traffic>;
      /** Make a variation a draft, and bring back those that its promotion replaced */
      rollBack: (agentId: string, id: string, options?: CallOptions) => Promise<Traffic>;
      /** Give a variation a tool, a tool set, a sub-agent or a pool */
      addAssignment: (agentId: string, id: string, params: Assignment, options?: CallOptions) => Promise<Variation>;
      /** Take an assignment away */
      removeAssignment: (agentId: string, id: string, params: Assignment, options?: CallOptions) => Promise<Variation>;
      /** Give a variation a memory layer */
      addMemoryLayer: (agentId: string, id: string, params: AgentsVariationsAddMemoryLayerParams, options?: CallOptions) => Promise<Variation>;
      /** Move a memory layer to another position */
      updateMemoryLayer: (agentId: string, id: string, params: AgentsVariationsUpdateMemoryLayerParams, options?: CallOptions) => Promise<Variation>;
      /** Take a memory layer away */
      removeMemoryLayer: (agentId: string, id: string, params: AgentsVariationsRemoveMemoryLayerParams, options?: CallOptions) => Promise<Variation>;
    };
    schedules: {
      /** List an agent's schedules */
      list: (agentId: string, params?: AgentsSchedulesListParams, options?: CallOptions) => Pages<Schedule>;
      /** Create a schedule */
      create: (agentId: string, params: AgentsSchedulesCreateParams, options?: CallOptions) => Promise<Schedule>;
      /** Get a schedule */
      retrieve: (agentId: string, id: string, options?: CallOptions) => Promise<Schedule>;
      /** Update a schedule */
      update: (agentId: string, id: string, params?: AgentsSchedulesUpdateParams, options?: CallOptions) => Promise<Schedule>;
      /** Delete a schedule */
      delete: (agentId: string, id: string, options?: CallOptions) => Promise<void>;
      /** List the schedules of every agent */
      listAll: (params?: AgentsSchedulesListAllParams, options?: CallOptions) => Pages<Schedule>;
      /** Start its objective now, besides its set times */
      run: (agentId: string, id: string, options?: CallOptions) => Promise<Schedule>;
      /** Pause a schedule */
      pause: (agentId: string, id: string, options?: CallOptions) => Promise<Schedule>;
      /** Resume a schedule, from now on */
      resume: (agentId: string, id: string, options?: CallOptions) => Promise<Schedule>;
      /** Archive a schedule for good */
      archive: (agentId: string, id: string, options?: CallOptions) => Promise<Schedule>;
    };
    /** Compare an agent's variations on the outcome, cost, latency and feedback of live objectives */
    compareVariations: (id: string, params?: AgentsCompareVariationsParams, options?: CallOptions) => Promise<AgentsCompareVariationsResult>;
  };
  agentPools: {
    /** List agent pools */
    list: (params?: AgentPoolsListParams, options?: CallOptions) => Pages<AgentPool>;
    /** Create an agent pool */
    create: (params: AgentPoolsCreateParams, options?: CallOptions) => Promise<AgentPool>;
    /** Get an agent pool */
    retrieve: (id: string, options?: CallOptions) => Promise<AgentPool>;
    /** Update an agent pool */
    update: (id: string, params?: AgentPoolsUpdateParams, options?: CallOptions) => Promise<AgentPool>;
    /** Delete an agent pool */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Activate a pool, so that it is offered as a tool */
    activate: (id: string, options?: CallOptions) => Promise<AgentPool>;
    /** Stop offering a pool */
    deactivate: (id: string, options?: CallOptions) => Promise<AgentPool>;
    /** Archive a pool */
    archive: (id: string, options?: CallOptions) => Promise<AgentPool>;
    /** Unarchive a pool, as inactive */
    unarchive: (id: string, options?: CallOptions) => Promise<AgentPool>;
  };
  memoryLayers: {
    /** List memory layers */
    list: (params?: MemoryLayersListParams, options?: CallOptions) => Pages<MemoryLayer>;
    /** Create a memory layer */
    create: (params: MemoryLayersCreateParams, options?: CallOptions) => Promise<MemoryLayer>;
    /** Get a memory layer */
    retrieve: (id: string, options?: CallOptions) => Promise<MemoryLayer>;
    /** Update a memory layer */
    update: (id: string, params?: MemoryLayersUpdateParams, options?: CallOptions) => Promise<MemoryLayer>;
    /** Delete a memory layer */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    entries: {
      /** List a memory layer's entries */
      list: (memoryLayerId: string, params?: MemoryLayersEntriesListParams, options?: CallOptions) => Pages<MemoryEntry>;
      /** Create a memory entry */
      create: (memoryLayerId: string, params: MemoryLayersEntriesCreateParams, options?: CallOptions) => Promise<MemoryEntryDetail>;
      /** Get a memory entry */
      retrieve: (memoryLayerId: string, id: string, options?: CallOptions) => Promise<MemoryEntryDetail>;
      /** Update a memory entry */
      update: (memoryLayerId: string, id: string, params?: MemoryLayersEntriesUpdateParams, options?: CallOptions) => Promise<MemoryEntryDetail>;
      /** Delete a memory entry */
      delete: (memoryLayerId: string, id: string, options?: CallOptions) => Promise<void>;
    };
  };
  objectives: {
    /** List objectives */
    list: (params?: ObjectivesListParams, options?: CallOptions) => Pages<Objective>;
    /** Start an objective */
    create: (params: ObjectivesCreateParams, options?: CallOptions) => Promise<Objective>;
    /** Start an objective, or attach to the one with this external id, and stream its turn */
    createAndStream: (params: ObjectivesCreateAndStreamParams, options?: CallOptions) => AsyncGenerator<ObjectiveFrame>;
    /** Get an objective */
    retrieve: (id: string, options?: CallOptions) => Promise<Objective>;
    /** Send the next user message */
    continue: (id: string, params: ObjectivesContinueParams, options?: CallOptions) => Promise<ObjectivesContinueResult>;
    /** Run a failed turn again from where it stopped, with no new message */
    retry: (id: string, params?: ObjectivesRetryParams, options?: CallOptions) => Promise<Objective>;
    /** Start a new objective from a point of this one: as a replay, unless it is live */
    fork: (id: string, params?: ObjectivesForkParams, options?: CallOptions) => Promise<Objective>;
    /** Leave a failed turn as it is, so that it no longer needs attention */
    dismissFailure: (id: string, params?: ObjectivesDismissFailureParams, options?: CallOptions) => Promise<Objective>;
    /** Stop the turn, and keep the conversation */
    interrupt: (id: string, params?: ObjectivesInterruptParams, options?: CallOptions) => Promise<ObjectiveEvent>;
    /** End an objective */
    cancel: (id: string, params?: ObjectivesCancelParams, options?: CallOptions) => Promise<Objective>;
    /** Compact the conversation before the next model call */
    compact: (id: string, params?: ObjectivesCompactParams, options?: CallOptions) => Promise<QueuedAction>;
    /** Add or replace an objective's secrets */
    setSecrets: (id: string, params: ObjectivesSetSecretsParams, options?: CallOptions) => Promise<Objective>;
    /** List an objective's queued actions, oldest first */
    listQueuedActions: (id: string, params?: ObjectivesListQueuedActionsParams, options?: CallOptions) => Pages<QueuedAction>;
    /** Take back an action that still waits */
    removeQueuedAction: (objectiveId: string, id: string, params?: ObjectivesRemoveQueuedActionParams, options?: CallOptions) => Promise<QueuedAction>;
    /** List the tools that an objective started with */
    listTools: (id: string, params?: ObjectivesListToolsParams, options?: CallOptions) => Pages<ObjectivesListToolsResult>;
    /** Get an objective's messages, with their calls and results */
    retrieveTranscript: (id: string, options?: CallOptions) => Promise<Transcript>;
    /** List an objective's latest five context windows */
    listContextWindows: (id: string, params?: ObjectivesListContextWindowsParams, options?: CallOptions) => Pages<ContextWindow>;
    /** See what filled the context of the latest model call */
    retrieveDiagnostics: (id: string, options?: CallOptions) => Promise<ObjectivesRetrieveDiagnosticsResult>;
    /** List the feedback on an objective */
    listFeedback: (id: string, params?: ObjectivesListFeedbackParams, options?: CallOptions) => Pages<Feedback>;
    /** Score an objective from -1 to 1 */
    createFeedback: (id: string, params: ObjectivesCreateFeedbackParams, options?: CallOptions) => Promise<Feedback>;
    /** List the files of an objective and its sub-agents, oldest first */
    listFiles: (id: string, params?: ObjectivesListFilesParams, options?: CallOptions) => Pages<ObjectiveFile>;
    /** Get a file's name, type, size and hash */
    retrieveFile: (objectiveId: string, id: string, options?: CallOptions) => Promise<ObjectiveFile>;
    /** Download a file */
    downloadFile: (objectiveId: string, id: string, options?: CallOptions) => Promise<ReadableStream<Uint8Array>>;
    /** Download an image or a sound by the signed link in a tool's result */
    downloadMedia: (params: ObjectivesDownloadMediaParams, options?: CallOptions) => Promise<ReadableStream<Uint8Array>>;
    /** List an objective's events */
    listEvents: (id: string, params?: ObjectivesListEventsParams, options?: CallOptions) => Pages<ObjectiveEvent>;
    /** Stream new events, or all that follow `Last-Event-ID` */
    streamEvents: (id: string, params?: ObjectivesStreamEventsParams, options?: CallOptions) => AsyncGenerator<ObjectiveEvent>;
    /** List an objective's tool calls */
    listToolCalls: (id: string, params?: ObjectivesListToolCallsParams, options?: CallOptions) => Pages<ToolCall>;
    /** Get a tool call with its result */
    retrieveToolCall: (objectiveId: string, id: string, options?: CallOptions) => Promise<ObjectivesRetrieveToolCallResult>;
    /** Approve a waiting tool call */
    approveToolCall: (objectiveId: string, id: string, params?: ObjectivesApproveToolCallParams, options?: CallOptions) => Promise<ToolCall>;
    /** Give the result of a call to a bare or client tool */
    setToolCallContent: (objectiveId: string, id: string, params: ObjectivesSetToolCallContentParams, options?: CallOptions) => Promise<ToolCall>;
    /** End the doubt over a write of unknown outcome, so that the same request counts as a new one */
    dismissToolCall: (objectiveId: string, id: string, params?: ObjectivesDismissToolCallParams, options?: CallOptions) => Promise<ToolCall>;
    /** Deny a waiting tool call */
    denyToolCall: (objectiveId: string, id: string, params?: ObjectivesDenyToolCallParams, options?: CallOptions) => Promise<ToolCall>;
    /** Approve several waiting tool calls at once */
    approveToolCalls: (id: string, params: ObjectivesApproveToolCallsParams, options?: CallOptions) => Promise<BatchDecision>;
    /** Deny several waiting tool calls at once */
    denyToolCalls: (id: string, params: ObjectivesDenyToolCallsParams, options?: CallOptions) => Promise<BatchDecision>;
  };
  mcpSettings: {
    /** Get the settings of the workspace's MCP addresses */
    retrieve: (options?: CallOptions) => Promise<McpSettings>;
    /** Replace the settings of the workspace's MCP addresses */
    set: (params?: McpSettings, options?: CallOptions) => Promise<McpSettings>;
  };
  mcpCalls: {
    /** List the tool calls made over MCP */
    list: (params?: McpCallsListParams, options?: CallOptions) => Pages<McpCall>;
  };
  toolSetAuth: {
    /** Get how a tool set signs in to its API */
    retrieve: (toolSetId: string, options?: CallOptions) => Promise<ToolSetAuth>;
    /** Set how a tool set signs in to its API */
    set: (toolSetId: string, params: ToolSetAuthSetParams, options?: CallOptions) => Promise<ToolSetAuth>;
    /** Remove a tool set's sign-in, with its connections */
    delete: (toolSetId: string, options?: CallOptions) => Promise<void>;
  };
  connections: {
    /** List connected accounts */
    list: (params?: ConnectionsListParams, options?: CallOptions) => Pages<AccountConnection>;
    /** Make a link at which a person connects their account */
    createLink: (params: ConnectionsCreateLinkParams, options?: CallOptions) => Promise<ConnectionsCreateLinkResult>;
    /** Finish a connection, saying who brought its code */
    confirm: (params: ConnectionsConfirmParams, options?: CallOptions) => Promise<AccountConnection>;
    /** Delete a connection, and revoke its tokens at the provider */
    revoke: (id: string, options?: CallOptions) => Promise<ConnectionsRevokeResult>;
  };
  suites: {
    /** List suites */
    list: (params?: SuitesListParams, options?: CallOptions) => Pages<Suite>;
    /** Create a suite */
    create: (params: SuitesCreateParams, options?: CallOptions) => Promise<Suite>;
    /** Get a suite */
    retrieve: (id: string, options?: CallOptions) => Promise<Suite>;
    /** Update a suite */
    update: (id: string, params?: SuitesUpdateParams, options?: CallOptions) => Promise<Suite>;
    /** Delete a suite */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    cases: {
      /** List a suite's cases */
      list: (suiteId: string, params?: SuitesCasesListParams, options?: CallOptions) => Pages<Case>;
      /** Create a case */
      create: (suiteId: string, params: SuitesCasesCreateParams, options?: CallOptions) => Promise<Case>;
      /** Get a case */
      retrieve: (suiteId: string, id: string, options?: CallOptions) => Promise<Case>;
      /** Update a case */
      update: (suiteId: string, id: string, params?: SuitesCasesUpdateParams, options?: CallOptions) => Promise<Case>;
      /** Delete a case */
      delete: (suiteId: string, id: string, options?: CallOptions) => Promise<void>;
      /** Keep objectives as cases. One that the suite has already is skipped */
      keep: (suiteId: string, params: SuitesCasesKeepParams, options?: CallOptions) => Promise<SuitesCasesKeepResult>;
      /** Create cases, all or none. One whose external id is taken is skipped */
      createMany: (suiteId: string, params: SuitesCasesCreateManyParams, options?: CallOptions) => Promise<SuitesCasesCreateManyResult>;
    };
  };
  evaluations: {
    /** List evaluations */
    list: (params?: EvaluationsListParams, options?: CallOptions) => Pages<Evaluation>;
    /** Replay cases or objectives on a variation, and check each */
    create: (params: EvaluationsCreateParams, options?: CallOptions) => Promise<Evaluation>;
    /** Get an evaluation */
    retrieve: (id: string, options?: CallOptions) => Promise<Evaluation>;
    /** Delete an evaluation, with its replays */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Stop an evaluation */
    cancel: (id: string, options?: CallOptions) => Promise<Evaluation>;
    /** Compare an evaluation with another, on the cases that both ran */
    compare: (id: string, params: EvaluationsCompareParams, options?: CallOptions) => Promise<Comparison>;
    /** List an evaluation's trials */
    listTrials: (id: string, params?: EvaluationsListTrialsParams, options?: CallOptions) => Pages<Trial>;
    /** Get a trial, with its recording and its run */
    retrieveTrial: (evaluationId: string, id: string, options?: CallOptions) => Promise<EvaluationsRetrieveTrialResult>;
  };
  insights: {
    /** Get volume, errors, latency and cost over time */
    retrieveStatistics: (params?: InsightsRetrieveStatisticsParams, options?: CallOptions) => Promise<InsightsRetrieveStatisticsResult>;
    /** Count what waits for a person */
    retrieveAttention: (options?: CallOptions) => Promise<InsightsRetrieveAttentionResult>;
    /** List the tool calls that wait for approval */
    listApprovals: (params?: InsightsListApprovalsParams, options?: CallOptions) => Pages<PendingApproval>;
    /** Get the cost of each of an objective's model calls */
    retrieveCosts: (id: string, options?: CallOptions) => Promise<InsightsRetrieveCostsResult>;
    /** Get what a model was asked, for a reply, a compaction or the notice that one failed */
    retrieveModelRequests: (objectiveId: string, id: string, options?: CallOptions) => Promise<InsightsRetrieveModelRequestsResult>;
    /** See what a model would be offered under a policy, without saving it */
    previewToolSet: (id: string, params?: InsightsPreviewToolSetParams, options?: CallOptions) => Promise<InsightsPreviewToolSetResult>;
    /** Call a tool once, with no model. It also needs objectives:manage */
    tryTool: (toolSetId: string, id: string, params?: InsightsTryToolParams, options?: CallOptions) => Promise<ToolTrial>;
  };
  dependents: {
    /** List what depends on a resource */
    list: (params: DependentsListParams, options?: CallOptions) => Promise<DependentsListResult>;
  };
  bundles: {
    /** Apply a bundle and roll it back, to see what would change or be refused */
    plan: (params: BundlesPlanParams, options?: CallOptions) => Promise<BundlePlan>;
    /** Make the workspace match a bundle, wholly or not at all. Each step needs the scope of its own route */
    apply: (params: BundlesApplyParams, options?: CallOptions) => Promise<BundlePlan>;
    /** Get the workspace as a bundle, with no secrets */
    export: (params?: BundlesExportParams, options?: CallOptions) => Promise<BundleExport>;
  };
  widgets: {
    /** List widgets */
    list: (params?: WidgetsListParams, options?: CallOptions) => Pages<Widget>;
    /** Create a widget */
    create: (params: WidgetsCreateParams, options?: CallOptions) => Promise<Widget>;
    /** Get a widget */
    retrieve: (id: string, options?: CallOptions) => Promise<Widget>;
    /** Update a widget */
    update: (id: string, params?: WidgetsUpdateParams, options?: CallOptions) => Promise<Widget>;
    /** Delete a widget */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** Stop a widget and revoke its sessions */
    archive: (id: string, options?: CallOptions) => Promise<Widget>;
    /** Unarchive a widget */
    unarchive: (id: string, options?: CallOptions) => Promise<Widget>;
  };
  widgetSessions: {
    /** List widget sessions */
    list: (params?: WidgetSessionsListParams, options?: CallOptions) => Pages<WidgetSession>;
    /** Create a widget session */
    create: (params: WidgetSessionsCreateParams, options?: CallOptions) => Promise<WidgetSession>;
    /** Delete a tenant's sessions and their conversations */
    deleteTenant: (params: WidgetSessionsDeleteTenantParams, options?: CallOptions) => Promise<WidgetSessionsDeleteTenantResult>;
    /** Get a widget session */
    retrieve: (id: string, options?: CallOptions) => Promise<WidgetSession>;
    /** Delete a widget session */
    delete: (id: string, options?: CallOptions) => Promise<void>;
    /** End a session and delete its secrets */
    revoke: (id: string, options?: CallOptions) => Promise<WidgetSession>;
    /** Add or replace a session's secrets */
    setSecrets: (id: string, params: WidgetSessionsSetSecretsParams, options?: CallOptions) => Promise<WidgetSession>;
  };
  tenants: {
    /** List tenants */
    list: (params?: TenantsListParams, options?: CallOptions) => Pages<Tenant>;
    /** Get a tenant */
    retrieve: (id: string, params?: TenantsRetrieveParams, options?: CallOptions) => Promise<Tenant>;
    /** Erase a tenant with all its subjects, objectives and sessions */
    delete: (id: string, params?: TenantsDeleteParams, options?: CallOptions) => Promise<Tenant>;
    /** List a tenant's subjects */
    listSubjects: (id: string, params?: TenantsListSubjectsParams, options?: CallOptions) => Pages<Subject>;
    /** Erase a subject with its objectives, cases, memories, connections and sessions */
    deleteSubject: (tenantId: string, id: string, options?: CallOptions) => Promise<void>;
  };
}
