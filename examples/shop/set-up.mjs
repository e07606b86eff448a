// What the shop's team sets up once in Cadenya.

/** Calls the API with plain `fetch`, to show all that there is to it. `~` stands for the workspace. */
export const apiAt = (cadenyaUrl, apiKey) => async (method, path, body) => {
  const response = await fetch(cadenyaUrl + path.replace('~', '/v1/workspaces/default'), {
    method,
    headers: { authorization: `Bearer ${apiKey}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
  return response.json();
};

const named = (exact) => ({ filters: [{ attribute: 'ATTRIBUTE_NAME', matcher: { type: 'exact', exact } }] });

export async function setUp(api, { shopUrl, siteOrigin, modelId }) {
  const toolSet = (externalId, policy) =>
    api('POST', '~/tool_sets', {
      metadata: { name: externalId, externalId },
      spec: {
        perUserSecrets: ['SHOP_TOKEN'],
        adapter: {
          type: 'openapi',
          openapi: {
            type: 'url',
            url: `${shopUrl}/openapi.json`,
            headers: { Authorization: 'Bearer {{ secrets.SHOP_TOKEN }}' },
            ...policy,
          },
        },
      },
    });

  // Refunds wait for staff. Customers confirm every other write, also one that the API gains later.
  await toolSet('orders', {
    excludeTools: named('refundOrder'),
    toolApprovals: { type: 'only', only: {}, approver: 'visitor' },
  });
  await toolSet('refunds', { includeTools: named('refundOrder'), toolApprovals: { type: 'always', always: true } });

  const metadata = { name: 'Shop assistant', externalId: 'shop' };
  const spec = {
    systemPromptTemplate: "You help a tea shop's customer with their orders. Be brief.",
    modelConfig: { modelId },
    assignments: ['orders', 'refunds'].map((toolSetId) => ({ type: 'toolSetId', toolSetId })),
  };
  await api('POST', '~/agents', { metadata, defaultVariation: { metadata, spec } });
  await api('POST', '~/agents/shop:publish');
  await api('POST', '~/widgets', { metadata, spec: { agentId: 'shop', originAllowlist: [siteOrigin] } });
}
